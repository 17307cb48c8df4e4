"""`spans`, and their `projected` places in a translation or a given target."""

import random

import pytest
from daemon import TOY_FIREFOX, TOY_FIREFOX_GZIPPED, Daemon
from text_checks import cut

TEXT = "The red mouse sees the car.  A quiet woman is parked outside."
UNITS = {
    "codepoints": len,
    "utf8": lambda text: len(text.encode()),
    "utf16": lambda text: len(text.encode("utf-16-le")) // 2,
}


def spans_of(text, *parts, offsets="codepoints"):
    return [[UNITS[offsets](text[: text.index(part) + end]) for end in (0, len(part))] for part in parts]


def found(daemon, route, text, *parts, offsets="codepoints", **fields):
    reply = daemon.post(
        route, text=text, spans=spans_of(text, *parts, offsets=offsets), offsets=offsets, **fields
    )
    target = fields.get("target") or reply["translation"]
    return [span and cut(target, span, offsets) for span in reply["projected"]]


def test_spans_follow_their_words_across_sentences(toy_marian):
    parts = ["woman", "red mouse", "red", "car.  A", "  ", "", TEXT]
    whole = toy_marian.post("translate", text=TEXT)["translation"]
    expected = ["femme", "souris rouge", "rouge", "voiture.  Une", None, None, whole]
    assert found(toy_marian, "translate", TEXT, *parts) == expected
    assert found(toy_marian, "translate", TEXT, *parts, alignment=False) == expected


@pytest.mark.parametrize("offsets", UNITS)
def test_a_given_target_in_each_unit(toy_marian, offsets):
    text, target = "😀 The red car https://example.com/é.", "😀 La voiture rouge https://example.com/é."
    parts = ["car", "😀", "ample", "re"]
    assert found(toy_marian, "align", text, *parts, target=target, offsets=offsets) == [
        "voiture",
        "😀",
        "ample",
        "rouge",
    ]


def test_spans_and_tags_take_the_same_words(toy_marian):
    text = "The <b>red</b> mouse sees <i>the car</i>."
    translation = toy_marian.post("translate", text=text, format="html")["translation"]
    bold, italic = found(toy_marian, "translate", text, "red", "the car", format="html")
    assert f"<b>{bold}</b>" in translation and f"<i>{italic}</i>" in translation


def test_words_that_branches_share_are_found_in_the_first(toy_marian):
    text = "The mouse sees {n, plural, one {a car} other {a house}}."
    assert found(toy_marian, "translate", text, "mouse", "house", format="message") == ["souris", "maison"]


def test_spans_change_nothing_else_and_go_with_each_text(toy_marian):
    replies = toy_marian.post("translate", text=[TEXT] * 3, spans=[[[4, 7]], None, []])
    assert [reply.pop("projected", "absent") for reply in replies] == [[[10, 15]], "absent", []]
    assert replies[0] == replies[1] == replies[2]
    assert toy_marian.events("translate", text=TEXT, spans=[[4, 7]])[-1][1]["projected"] == [[10, 15]]
    assert toy_marian.post("align", text="The car.", target="", spans=[[4, 7]])["projected"] == [None]


def test_any_span_lies_in_the_translation_whatever_the_others(toy_marian):
    rng = random.Random(1)
    spans = [sorted(rng.choices(range(len(TEXT) + 1), k=2)) for _ in range(300)]
    reply = toy_marian.post("translate", text=TEXT, spans=spans)
    assert all(
        span is None or 0 <= span[0] < span[1] <= len(reply["translation"]) for span in reply["projected"]
    )
    assert toy_marian.post("translate", text=TEXT, spans=spans[::-7])["projected"] == reply["projected"][::-7]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"spans": [[0, 1], [2, 9]]}, "spans[1] is [2, 9], which is outside the text"),
        ({"spans": [[3, 1]]}, "spans[0] is [3, 1], which is reversed"),
        ({"spans": [[-1, -1]]}, "spans[0][0]"),
        ({"spans": [[0, 1]], "offsets": "utf8"}, "ends inside a character"),
        ({"spans": [[2, 4]], "offsets": "utf16"}, "starts inside a character"),
        ({"spans": [0, 1]}, "spans[0]"),
        ({"spans": [[0, 1, 2]]}, "a start and an end"),
        ({"spans": [[0, 1.5]]}, "spans[0][1]"),
        ({"text": ["a", "b"], "spans": [[], [[0, 2]]]}, "spans[1][0] is [0, 2]"),
    ],
)
def test_a_bad_span_is_named(toy_marian, fields, cause):
    assert cause in toy_marian.refusal(400, "translate", **{"text": "é😀 car"} | fields)


def test_too_many_spans_are_refused(toy_marian):
    assert "limit is 10000" in toy_marian.refusal(413, "translate", text="car", spans=[[0, 1]] * 10001)


def test_a_model_without_attention_is_refused(bundled):
    assert "no attention" in bundled.refusal(
        400, "translate", text="car", spans=[[0, 1]], model="lstm-en-fr-fixed"
    )


def test_spans_go_through_a_pivot_and_stay_in_a_text_that_is_left_alone():
    text = "La souris rouge voit la voiture. Une femme calme est garée dehors."
    with Daemon([TOY_FIREFOX, TOY_FIREFOX_GZIPPED]) as daemon:
        through = {"source_lang": "fr", "target_lang": "de", "alignment": False}
        assert found(daemon, "translate", text, "femme", "souris rouge", " ", **through) == [
            "Frau",
            "rote Maus",
            None,
        ]
        assert found(daemon, "translate", text, "femme", source_lang="fr", target_lang="fr") == ["femme"]


@pytest.mark.parametrize(
    ("text", "target", "code", "expected"),
    [
        (
            "Wages fell while public debt rose in the United States.",
            "Les salaires ont baissé alors que la dette publique augmentait aux États-Unis.",
            "fr",
            {
                "Wages": "salaires",
                "debt": "dette",
                "public debt": "dette publique",
                "United States": "États-Unis",
            },
        ),
        (
            "Angela Merkel has presented a report on food safety in the old town hall.",
            "Angela Merkel hat einen Bericht zur Lebensmittelsicherheit vorgelegt.",
            "de",
            {
                "Angela Merkel": "Angela Merkel",
                "food safety": "Lebensmittelsicherheit",
                "presented": "vorgelegt",
                "town hall": None,
            },
        ),
    ],
)
def test_a_real_model_leaves_out_added_articles(t5_small, text, target, code, expected):
    assert found(t5_small, "align", text, *expected, target=target, target_lang=code) == list(
        expected.values()
    )
