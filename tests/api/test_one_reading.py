"""A text is the same tokens on every step route, so that a position means one thing."""

import random

import pytest
from daemon import TOY_FIREFOX, Daemon

STARTS = ["", "", "1. ", "- ", "• ", "a) ", "🙂 ", "  ", "\ufeff", "“", "\\n", "> "]
WORDS = ["the", "red", "car", "Muñoz", "Łódź", "it’s", "cafe\u0301", "zero\u200bwidth", "a\u00a0b", "\n"]
WORDS += ["%s", "{name}", "https://example.com/a?b=1", "x@example.org", "3.5", "€20", "½", "😀", "\t"]
WORDS += ["北京", "مرحبا", "Привет", "<b>", "<i>cow</i>", "**cow**", "`x`", "&amp;", "</s>"]
ENDS = ["", ".", ".", "!", " 🙂", ". 🎉🎉", "”", " \n", "…", ":"]
EDITS = [
    {"temperature": 2, "steps": [0]},
    {"mask": [0]},
    {"occlude": [0]},
    {"state": "encoder", "scale": 0.9},
]


def awkward_texts(count, seed):
    """Each with a target that has the same edges and case."""
    chance = random.Random(seed)
    for _ in range(count):
        start, end, case = (
            chance.choice(STARTS),
            chance.choice(ENDS),
            chance.choice([str, str, str.upper, str.title]),
        )
        sides = (" ".join(["car", *chance.choices(WORDS, k=chance.randint(0, 4))]) for _ in range(2))
        yield [start + case(side) + end for side in sides]


def check_reading(daemon, text, target, edit, **fields):
    fields |= {"text": text}
    shown = daemon.post("tokenize", **fields)["source"]
    fields |= {"max_tokens": 8}
    free = daemon.post("attention", include=[], **fields)
    replay = {"target_ids": free["target"]["ids"]}
    for route, more in [
        ("attention", {"edits": [edit], "include": []}),
        ("attention", {"target": target, "include": []}),
        ("context", {"prefix": target, "edits": [edit], "include": []}),
        ("context", {"prefix_ids": free["target"]["ids"][:1], "include": []}),
        ("explain", {"method": "rollout", "target": target}),
        ("explain", {"edits": [edit]} | replay),
    ]:
        assert daemon.post(route, **fields, **more)["source"] == shown, (route, more)
    assert free["source"] == shown
    for again in (
        daemon.post("attention", include=[], **fields, **replay),
        daemon.post("align", **fields, **replay),
        daemon.post("attention", include=[], **fields | {"text": None}, source_ids=shown["ids"], **replay),
    ):
        assert (again["source"]["ids"], again["score"]) == (shown["ids"], free["score"])


@pytest.fixture(scope="module")
def toy_firefox():
    with Daemon([TOY_FIREFOX]) as daemon:
        yield daemon


@pytest.mark.parametrize(
    ("served", "count", "fields"),
    [("toy_t5", 20, {"target_lang": "fr"}), ("toy_marian", 12, {"keep": ["red"]}), ("toy_firefox", 12, {})],
)
def test_every_step_route_reads_the_same_ids_and_ids_replay_a_score(request, served, count, fields):
    daemon = request.getfixturevalue(served)
    for index, (text, target) in enumerate(awkward_texts(count, seed=served)):
        check_reading(daemon, text, target, EDITS[index % len(EDITS)], **fields)


def test_heads_read_the_same_tokens(toy_marian):
    texts, targets = zip(*awkward_texts(6, seed=1), strict=True)
    tokens = sum(len(reply["source"]["ids"]) for reply in toy_marian.post("tokenize", text=texts))
    for more in ({"max_tokens": 2}, {"target": targets}):
        assert toy_marian.post("heads", text=texts, attention=["cross"], **more)["source_tokens"] == tokens


@pytest.mark.parametrize("text", ["", "42", "🙂", "https://example.com"])
def test_a_text_with_nothing_to_translate_has_its_tokens_too(toy_t5, text):
    fields = {"text": text, "target_lang": "fr"}
    shown = toy_t5.post("tokenize", **fields)["source"]
    for route, more in [("attention", {}), ("explain", {}), ("attention", {"target": "La voiture"})]:
        assert toy_t5.post(route, **fields, **more)["source"]["ids"] == shown["ids"]


@pytest.mark.parametrize(
    ("form", "case"), [("1. {}", str), ("{}", str.upper), ("{} 🙂", str), ("- {} 🎉", str.upper)]
)
def test_a_target_or_prefix_loses_the_edges_and_capitals_that_its_source_lost(toy_t5, form, case):
    fields = {"target_lang": "fr", "include": []}
    plain = toy_t5.post("attention", text="The red car.", target="La voiture.", **fields)
    fields["text"] = form.format(case("The red car."))
    forced = toy_t5.post("attention", target=form.format(case("La voiture.")), **fields)
    assert (forced["target"]["ids"], forced["score"]) == (plain["target"]["ids"], plain["score"])
    begun = toy_t5.post("attention", prefix=form.split("{}")[0] + case("La voiture"), **fields)
    assert begun["target"] == toy_t5.post("attention", **fields)["target"]


def test_a_target_keeps_an_edge_that_its_source_lacks(toy_t5):
    fields = {"text": "The red car.", "target_lang": "fr", "include": []}
    plain, marked = (toy_t5.post("attention", target=start + "La voiture", **fields) for start in ("", "1. "))
    assert len(marked["target"]["ids"]) > len(plain["target"]["ids"])


def test_a_mask_hides_the_token_that_was_shown(t5_small):
    fields = {"text": "Muñoz has a red car.", "target_lang": "fr"}
    red = t5_small.post("tokenize", **fields)["source"]["tokens"].index("▁red")
    plain = t5_small.post("attention", include=[], **fields)
    masked = t5_small.post(
        "attention", edits=[{"mask": [red]}], layers=[0], heads=[0], max_tokens=1, **fields
    )
    assert masked["source"]["tokens"][red] == "▁red"
    assert masked["steps"][0]["weights"][0][0][red] == 0
    assert t5_small.post("attention", include=[], target_ids=plain["target"]["ids"], **fields) == plain
