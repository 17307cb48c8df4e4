"""What the bundled English-French models are there to show."""

import re

import numpy as np
import pytest
from daemon import FIXTURES, ROOT

RED_CAR = "The red car is parked outside."


def tokens_of(side, span):
    return [i for i, own in enumerate(side["spans"]) if own and own[0] < span[1] and own[1] > span[0]]


def words(text):
    return [(found[0], found.span()) for found in re.finditer(r"\w+", text)]


def steps_writing(reply, stems):
    """The steps that wrote the first word that begins with one of the stems, given as a|b."""
    for word, span in words(reply["target"]["text"]):
        if re.match(stems, word, re.IGNORECASE):
            return tokens_of(reply["target"], span)
    return []


def most_attended(reply, stems):
    """The source word that raw attention weighs most; None when punctuation or the end token wins."""
    steps = steps_writing(reply, stems)
    if not steps:
        return None
    weights = np.mean([reply["steps"][step]["weights"][0][0] for step in steps], axis=0)
    source = reply["source"]
    shares = [(weights[tokens_of(source, span)].sum(), word) for word, span in words(source["text"])]
    share, word = max(shares)
    return word if share >= weights.max() else None


def test_red_and_parked_are_attended_to(bundled):
    reply = bundled.post("attention", text=RED_CAR)
    assert most_attended(reply, "rouge") == "red"
    assert most_attended(reply, "gar|stationn|parqu") == "parked"


def test_sixteen_of_twenty_words_attend_most_to_their_source(bundled):
    lines = (FIXTURES / "word-pairs-en-fr.tsv").read_text(encoding="utf-8").splitlines()
    pairs = [line.split("\t") for line in lines]
    missed = [
        word
        for text, word, stems in pairs
        if most_attended(bundled.post("attention", text=text), stems) != word
    ]
    assert len(pairs) == 20
    assert len(missed) <= 4, missed


@pytest.mark.parametrize(("colour", "french"), [("blue", "bleu"), ("green", "vert"), ("black", "noir")])
def test_moving_the_weight_to_another_colour_changes_the_word(bundled, colour, french):
    text = f"The red car is parked near the {colour} house."
    plain = bundled.post("attention", text=text, beam_size=1)
    step = steps_writing(plain, "rouge")[0]
    other = tokens_of(plain["source"], dict(words(text))[colour])
    weights = [int(i in other) for i in range(len(plain["source"]["ids"]))]
    edited = bundled.post("attention", text=text, beam_size=1, edits=[{"steps": [step], "weights": weights}])
    assert edited["target"]["ids"][:step] == plain["target"]["ids"][:step]
    assert steps_writing(edited, french)[0] == step


@pytest.mark.parametrize("model", ["lstm-en-fr", "lstm-en-fr-fixed"])
def test_both_twins_translate_a_short_sentence(bundled, model):
    assert bundled.post("translate", model=model, text="I like cats.")["translation"] == "J'aime les chats."


def test_the_vocabulary_itself_reads_odd_spaces_and_apostrophes_as_plain_ones(bundled):
    odd, plain = "I\u2019m\u00a0in the\u202fcafe\u0301.", "I'm in the café."
    replies = bundled.post("attention", text=[odd, plain], guards=False, include=[])
    assert replies[0]["source"]["ids"] == replies[1]["source"]["ids"]


@pytest.mark.usefixtures("bundled")
def test_the_twins_fit_in_thirty_megabytes():
    assert 0 < sum(path.stat().st_size for path in ROOT.glob("models/lstm-en-fr*/*")) <= 30_000_000
