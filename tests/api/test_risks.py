"""The risks in `review`. tests/quality measures how good they are; these hold their form and their rules."""

import pytest
from daemon import FIXTURES, TOY_FIREFOX, TOY_FIREFOX_GZIPPED, TOY_T5, Daemon
from text_checks import cut

TEXT, TARGET = "The red mouse sees the car.", "La souris rouge voit la voiture."
HIGH = 0.89


def review(daemon, text, target, **fields):
    return daemon.post("align", text=text, target=target, review=True, **fields)["review"]


def doubtful(text, words, least=0.5):
    return [cut(text, word["span"]) for word in words if word["risk"] > least]


def check_form(sentence):
    found = sentence["review"]
    assert 0 <= max(found["omitted"], found["invented"]) <= found["risk"] <= 1
    for side in ("source_words", "target_words"):
        assert [word["span"] for word in found[side]] == [
            word["span"] for word in sentence["alignment"][side]
        ]
        assert all(0 <= word["risk"] <= 1 for word in found[side])


@pytest.mark.parametrize(
    "fields", [{}, {"format": "html", "offsets": "utf16"}, {"n_best": 2, "guards": False}]
)
def test_every_word_has_a_risk_and_nothing_else_changes(toy_marian, fields):
    text = "😀 The <b>red</b> mouse sees the car. A cow sleeps at https://example.com.\n\n12"
    reply = toy_marian.post("translate", text=text, review=True, **fields)
    for sentence in reply["sentences"]:
        check_form(sentence)
    reviews = [sentence.pop("review") for sentence in reply["sentences"]]
    assert reply == toy_marian.post("translate", text=text, **fields)
    for other in ({"alignment": False}, {"alignment_heads": [{"layer": 0, "head": 1}]}):
        again = toy_marian.post("translate", text=text, review=True, **fields, **other)
        assert [sentence["review"] for sentence in again["sentences"]] == reviews


def test_a_translation_has_the_same_risks_when_it_is_supplied(toy_marian):
    (own,) = toy_marian.post("translate", text=TEXT, review=True)["sentences"]
    assert review(toy_marian, TEXT, own["target"]["text"]) == own["review"]


@pytest.mark.parametrize(
    ("text", "target", "omitted", "invented"), [(TEXT, "", 1, 0), (" ", TARGET, 0, 1), ("", "", 0, 0)]
)
def test_an_empty_side_is_a_high_risk(toy_marian, text, target, omitted, invented):
    found = review(toy_marian, text, target)
    assert (found["risk"], found["omitted"], found["invented"]) == (1, omitted, invented)


@pytest.mark.parametrize(
    ("text", "target"),
    [(TEXT, TEXT), (TEXT, " the RED mouse, sees the car"), ("红色的汽车。", "红色的汽车。")],
)
def test_a_copy_is_a_high_risk(toy_marian, text, target):
    assert review(toy_marian, text, target)["risk"] > HIGH


def test_only_words_make_a_copy_risky(toy_marian):
    texts = ["Привет, {name}!", "https://example.com/a 12:30 {name}"]
    copied, rightly = (
        reply["sentences"][0] for reply in toy_marian.post("translate", text=texts, review=True)
    )
    assert copied["finish"] == rightly["finish"] == "copied"
    assert doubtful(texts[0], copied["review"]["target_words"]) == ["Привет"]
    assert copied["review"]["risk"] > HIGH and rightly["review"]["risk"] == 0


def test_a_finding_raises_the_sentence_and_its_words(toy_marian):
    text, target = "The mouse sees 25 cars.", "La souris voit 52 voitures."
    found = review(toy_marian, text, target)
    assert found["risk"] > HIGH
    assert "25" in doubtful(text, found["source_words"], HIGH)
    assert "52" in doubtful(target, found["target_words"], HIGH)


def test_a_branch_of_a_plural_does_not_lack_the_others(toy_marian):
    text = "The mouse sees {n, plural, one {# car} other {# cars}}."
    sentences = toy_marian.post("translate", text=text, format="message", review=True)["sentences"]
    assert [sentence["review"]["findings"] for sentence in sentences] == [[], []]


def test_without_attention_only_rules_give_a_risk(bundled):
    assert review(bundled, TEXT, TARGET, model="lstm-en-fr-fixed")["risk"] is None
    assert review(bundled, TEXT, TEXT, model="lstm-en-fr-fixed")["risk"] > HIGH


def test_a_version_1_profile_has_risks_too():
    with Daemon([TOY_T5], "--profile-dir", FIXTURES / "released-profile") as daemon:
        check_form(daemon.post("align", text=TEXT, target=TARGET, target_lang="fr", review=True))


def test_either_leg_of_a_pivot_may_go_wrong():
    text = "La souris rouge voit la voiture."
    with Daemon([TOY_FIREFOX, TOY_FIREFOX_GZIPPED]) as daemon:

        def sentence(text, source, target):
            return daemon.post("translate", text=text, source_lang=source, target_lang=target, review=True)[
                "sentences"
            ][0]

        first, joined, left = (sentence(text, "fr", target) for target in ("en", "de", "fr"))
        last = sentence(first["target"]["text"], "en", "de")
    check_form(joined)
    for name in ("risk", "omitted", "invented"):
        assert 1 - joined["review"][name] == pytest.approx(
            (1 - first["review"][name]) * (1 - last["review"][name]), abs=1e-6
        )
    for side, leg in (("source_words", first), ("target_words", last)):
        risks = [
            (word["risk"], own["risk"])
            for word, own in zip(joined["review"][side], leg["review"][side], strict=True)
        ]
        assert all(both >= own for both, own in risks) and any(both > own for both, own in risks)
    assert left["review"]["risk"] > HIGH


def test_a_real_model_finds_what_was_left_out_or_made_up(t5_small):
    text = "The committee rejected the proposal because it would have raised energy prices."
    good = "Der Ausschuss lehnte den Vorschlag ab, weil er die Energiepreise erhöht hätte."
    targets = [
        good,
        "Der Ausschuss lehnte den Vorschlag ab.",
        good.replace(" ab,", " gestern in Brüssel ab,"),
        "La commission a rejeté la proposition parce qu'elle aurait augmenté les prix de l'énergie.",
    ]
    replies = t5_small.post("align", text=[text] * 4, target=targets, target_lang="de", review=True)
    right, shortened, padded, french = (reply["review"] for reply in replies)
    assert right["risk"] < 0.2 and not doubtful(text, right["source_words"])
    assert shortened["omitted"] > 0.8 > 0.2 > shortened["invented"]
    assert {"raised", "energy"} <= set(doubtful(text, shortened["source_words"])) <= set(text[36:-1].split())
    assert padded["invented"] > 0.7 > 0.2 > padded["omitted"]
    assert "Brüssel" in doubtful(targets[2], padded["target_words"], 0.4)
    assert french["risk"] > 0.7
