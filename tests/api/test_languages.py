"""Choosing models by language: detection, texts left unchanged, and pairs that go through English."""

import random
import re

import numpy as np
import pytest
from daemon import TOY_FIREFOX, TOY_FIREFOX_GZIPPED, TOY_MARIAN, TOY_T5, Daemon
from text_checks import check_reply, check_side, codes, cut

FRENCH = "La souris rouge voit la voiture. Une femme calme est garée dehors."
ENGLISH = "The red mouse sees the car. A quiet woman is parked outside."
GERMAN = "Die rote Maus sieht die Karre. Eine ruhige Frau parkt draußen."
RUSSIAN = "Красная мышь видит машину, которая стоит на улице."
THROUGH = {"source_lang": "fr", "target_lang": "de"}


@pytest.fixture(scope="module")
def daemon():
    with Daemon([TOY_FIREFOX, TOY_FIREFOX_GZIPPED, TOY_MARIAN]) as daemon:
        yield daemon


def by_hand(daemon, text, **fields):
    first = daemon.post("translate", text=text, source_lang="fr", target_lang="en", **fields)
    return first, daemon.post(
        "translate", text=first["translation"], source_lang="en", target_lang="de", **fields
    )


def pairs(sentence):
    return {(link["source"], link["target"]) for link in sentence["alignment"]["links"]}


def test_a_pivot_is_the_two_translations_and_says_so(daemon):
    reply = daemon.post("translate", text=FRENCH, **THROUGH)
    first, last = by_hand(daemon, FRENCH)
    assert reply["translation"] == last["translation"] == GERMAN
    assert (reply["source_lang"], reply["target_lang"], reply["via"]) == ("fr", "de", ["en"])
    assert (reply["via_models"], reply["model"]) == ([first["model"]], last["model"])
    assert [one["source"] for one in reply["sentences"]] == [one["source"] for one in first["sentences"]]
    assert [one["target"] for one in reply["sentences"]] == [one["target"] for one in last["sentences"]]
    assert not first.get("via")


def test_a_glossary_holds_through_both_legs(daemon):
    reply = daemon.post("translate", text=FRENCH, glossary={"voiture": "Wagen"}, **THROUGH)
    (term,) = [term for sentence in reply["sentences"] for term in sentence["terms"]]
    assert cut(FRENCH, term["source_span"]) == "voiture"
    assert cut(reply["translation"], term["target_span"]) == "Wagen"


def test_links_and_word_matrices_join_the_first_text_to_the_last(daemon):
    text = "La souris rouge voit une voiture."
    (joined,) = daemon.post("translate", text=text, **THROUGH)["sentences"]
    first, last = (reply["sentences"][0] for reply in by_hand(daemon, text))
    expected = {
        (source, target) for source, middle in pairs(first) for same, target in pairs(last) if same == middle
    }
    assert pairs(joined) == expected and len(expected) > 3
    product = np.array(last["alignment"]["word_matrix"]) @ np.array(first["alignment"]["word_matrix"])
    assert np.abs(product - joined["alignment"]["word_matrix"]).max() < 1e-5


def awkward_text(rng):
    parts = [
        "La souris dort",
        "Une école est ici",
        "Merci",
        "😀",
        "https://a.example/b",
        "{name}",
        "12",
        "東京",
        "M",
    ]
    gaps = [". ", " ", "! ", "\n", ", ", ".", "\r\n\r\n", "? "]
    return "".join(rng.choice(parts) + rng.choice(gaps) for _ in range(rng.randrange(1, 7)))


@pytest.mark.parametrize("unit", ["codepoints", "utf8", "utf16"])
def test_every_span_of_a_pivot_holds(daemon, unit):
    rng = random.Random(unit)
    texts = [awkward_text(rng) for _ in range(12)]
    replies = daemon.post("translate", text=texts, offsets=unit, **THROUGH)
    for text, reply in zip(texts, replies, strict=True):
        check_reply(text, reply, unit)
        assert reply["translation"] == by_hand(daemon, text)[1]["translation"]


def test_sentences_that_the_legs_split_differently_become_one(daemon):
    """With a prefix the last leg does not split."""
    reply = daemon.post("translate", text=FRENCH, prefix="Die", n_best=2, **THROUGH)
    check_reply(FRENCH, reply)
    (sentence,) = reply["sentences"]
    assert sentence["source"]["text"] == FRENCH and len(sentence["alternatives"]) == 1
    chunks = [cut(FRENCH, [0, link["source_span"][0]]).count(" ") for link in sentence["alignment"]["links"]]
    assert {int(pair.split("-")[0]) for pair in sentence["alignment"]["pharaoh"].split()} == set(chunks)


def test_tags_and_carried_text_come_through_a_pivot_once(daemon):
    text = '<p>La <b>souris</b> voit <a href="/x">la voiture</a>.</p><p>Une femme aime %s.</p>'
    reply = daemon.post("translate", text=text, format="html", **THROUGH)
    assert re.findall("<[^>]*>|%s", reply["translation"]) == re.findall("<[^>]*>|%s", text)
    check_reply(text, reply)


def test_a_pivot_crosses_families_and_streams():
    with Daemon([TOY_FIREFOX, TOY_T5]) as daemon:
        reply = daemon.post("translate", text=FRENCH, **THROUGH)
        events = daemon.events("translate", text=FRENCH, **THROUGH)
    check_reply(FRENCH, reply)
    assert reply["model"] == "toy-t5" and reply["translation"].startswith("Die rote Maus")
    assert [data["target"] for name, data in events if name == "sentence"] == [
        sentence["target"] for sentence in reply["sentences"]
    ]


@pytest.mark.parametrize(
    ("route", "fields"),
    [("attention", {}), ("tokenize", {}), ("align", {"target": GERMAN}), ("translate", {"prompt": ""})],
)
def test_what_needs_one_model_names_both_legs(daemon, route, fields):
    detail = daemon.refusal(400, route, text=FRENCH, **THROUGH, **fields)
    assert "fr to en (toy-firefox-fr-en)" in detail and "en to de (toy-firefox-en-de)" in detail


@pytest.mark.parametrize("source", [{}, {"source_lang": "auto"}, {"source_lang": " AUTO"}])
def test_each_text_is_detected_and_answered_as_if_alone(daemon, source):
    texts = [FRENCH, ENGLISH, GERMAN, RUSSIAN, "", ENGLISH]
    replies = daemon.post("translate", text=texts, target_lang="de", **source)
    assert [reply.get("source_lang") for reply in replies] == ["fr", "en", "de", None, "en", "en"]
    assert [reply.get("translation") for reply in replies] == [GERMAN] * 3 + [None, "", GERMAN]
    assert "detected as ru" in replies[3]["error"]["detail"]
    for at in (0, 1, 2):
        assert replies[at] == daemon.post("translate", text=texts[at], target_lang="de", **source)
    assert "detected as ru" in daemon.refusal(400, "translate", text=RUSSIAN, target_lang="de", **source)


def test_markup_does_not_sway_detection(daemon):
    text = f'<p class="{ENGLISH * 5}">{FRENCH}</p><script>{ENGLISH * 5}</script>'
    assert daemon.post("translate", text=text, format="html", target_lang="de")["source_lang"] == "fr"


@pytest.mark.parametrize("source", ["auto", "de", "deu", "de-AT"])
def test_a_text_in_the_target_language_is_unchanged(daemon, source):
    text = f"\ufeff {GERMAN} 😀\r\n"
    reply = daemon.post("translate", text=text, source_lang=source, target_lang="de", offsets="utf16")
    (sentence,) = reply["sentences"]
    assert (reply["translation"], reply["model"], codes(reply)) == (text, None, {"same_language"})
    assert sentence["finish"] == "copied"
    check_side(text, sentence["target"], "utf16")


@pytest.mark.parametrize("unit", ["codepoints", "utf8", "utf16"])
def test_the_review_of_a_long_unchanged_text_has_every_word_once(daemon, unit):
    words = ["Größe", "😀", "12", "draußen"] * 1500
    text = " ".join(words)
    reply = daemon.post("translate", text=text, source_lang="de", target_lang="de", review=True, offsets=unit)
    review = reply["sentences"][0]["review"]
    assert review["source_words"] == review["target_words"] and review["risk"] > 0.5
    assert len(review["source_words"]) == len(words)
    assert [cut(text, word["span"], unit) for word in review["source_words"][::97]] == words[::97]


@pytest.mark.parametrize("source", ["fr", "de"])
def test_a_limit_holds_whatever_the_route(daemon, source):
    assert "--max-beam" in daemon.refusal(
        413, "translate", text="", n_best=99, source_lang=source, target_lang="de"
    )


def test_a_pivot_counts_with_the_other_texts_against_the_size_of_a_reply(daemon):
    """Either text alone is within the limit."""
    texts = [f"{text[:-1]} https://a.example/{'x' * 550_000}." for text in (FRENCH, ENGLISH)]
    assert "bytes of text" in daemon.refusal(413, "translate", text=texts, target_lang="de", n_best=16)


def test_step_routes_detect_too(daemon):
    assert daemon.post("attention", text=ENGLISH, target_lang="de")["model"] == "toy-firefox-en-de"
    assert "goes through en" in daemon.refusal(400, "attention", text=FRENCH, target_lang="de")


@pytest.mark.parametrize(("source", "target"), [("de", "fr"), ("xx", "de"), ("fr", "xx"), ("xx", "xx")])
def test_a_pair_with_no_route_is_refused(daemon, source, target):
    detail = daemon.refusal(400, "translate", text="Hallo", source_lang=source, target_lang=target)
    assert f"from {source} to {target}" in detail and "fr to en" in detail


def test_limits_count_all_languages_together():
    with Daemon(
        [TOY_FIREFOX, TOY_FIREFOX_GZIPPED], "--max-sentences", "3", "--max-request-tokens", "99"
    ) as daemon:
        assert "--max-request-tokens" in daemon.refusal(
            413, "translate", text=[GERMAN] * 9, target_lang="de", review=True
        )
        assert daemon.post("translate", text=FRENCH, target_lang="de")["translation"] == GERMAN
        assert "--max-sentences" in daemon.refusal(413, "translate", text=[FRENCH, ENGLISH], target_lang="de")
