"""Splitting, spans, limits and guards. Toy models copy no stand-in, so attention has to place each."""

import random
import time

import pytest
from daemon import TOY_T5, Daemon
from text_checks import ENCODINGS, check_reply, check_sentence, codes, cut, gaps, sources

PARTS = [
    *[
        "The red car",
        "is parked outside",
        "A cow sleeps",
        "Hello",
        "OPEN THE DOOR",
        "Dr.",
        "42",
        "1.",
        "a)",
        "-",
    ],
    *[" "] * 12,
    *[
        ". ",
        "! ",
        "?",
        ", ",
        "...",
        "\n",
        "\r\n",
        "\n\n",
        "\t",
        "\u00a0",
        "\u2028",
        "\ufeff",
        "\u00ad",
        "\x00",
    ],
    *[
        "Muñoz",
        "e\u0301",
        "ß",
        "İ",
        "出口。",
        "שלום",
        "ก็",
        "\u1100\u1161",
        "𝐛",
        "½",
        "’",
        "“",
        "\u0301",
        "\u200d",
    ],
    *["😍", "👩‍👩‍👧", "🇫🇷", "{x}", "%s", "{", "}", "</s>", "<", "&", "\\", "a@b.org", "http://x.org/a"],
]
CARRIED = [
    "{name}",
    "%1$s",
    "%(n)d",
    "${x}",
    "{{a}}",
    "😍",
    "Łódź",
    "出口",
    "</s>",
    "me@example.org",
    "/usr/bin",
]


def random_texts(seed, count=60):
    rng = random.Random(seed)

    def part():
        return (
            rng.choice(PARTS) if rng.random() < 0.9 else chr(rng.choice([*range(0x3100), 0x1F600, 0x10FFFF]))
        )

    return ["".join(part() for _ in range(rng.randrange(16))) for _ in range(count)]


@pytest.fixture(params=["toy_t5", "toy_marian"])
def toy(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def tight():
    with Daemon([TOY_T5], "--max-sequence-tokens", 40, "--max-sentences", 50) as daemon:
        yield daemon


def translate(daemon, text, **fields):
    return daemon.post("translate", text=text, target_lang="fr", **fields)


@pytest.mark.parametrize("guards", [True, False])
@pytest.mark.parametrize("split", ["sentences", "paragraphs", "none"])
def test_sentences_and_gaps_rebuild_both_texts(toy, split, guards):
    texts = random_texts(f"{split}{guards}")
    for text, reply in zip(texts, translate(toy, texts, split=split, guards=guards), strict=True):
        check_reply(text, reply)
        before = gaps(text, [sentence["source"]["span"] for sentence in reply["sentences"]])
        after = gaps(reply["translation"], [sentence["target"]["span"] for sentence in reply["sentences"]])
        assert not any(character.isalnum() for gap in before for character in gap)
        assert all(old == new or (old, new) == ("", " ") for old, new in zip(before, after, strict=True))


def test_text_in_a_reply_is_limited():
    text = "Fill in https://example.org/" + "x" * 1_500_000 + " now."
    with Daemon([TOY_T5]) as daemon:
        detail = daemon.refusal(413, "translate", text=text, n_best=16, target_lang="fr")
        assert "bytes of text" in detail and "n_best" in detail


def test_spans_agree_across_units(toy):
    texts = random_texts("units")
    spelled = []
    for unit in ENCODINGS:
        found = []
        for text, reply in zip(texts, translate(toy, texts, offsets=unit), strict=True):
            check_reply(text, reply, unit)
            for sentence in reply["sentences"]:
                for whole, side in (text, sentence["source"]), (reply["translation"], sentence["target"]):
                    found += [cut(whole, [0, edge], unit) for span in side["spans"] if span for edge in span]
        spelled.append(found)
    assert spelled[0] and spelled[0] == spelled[1] == spelled[2]


def test_spans_of_a_forced_pair_index_the_callers_texts(toy):
    texts, targets = random_texts("source"), random_texts("target")
    replies = toy.post("align", text=texts, target=targets, target_lang="fr", offsets="utf16")
    for text, target, reply in zip(texts, targets, replies, strict=True):
        check_sentence(text, target, reply, "utf16")


def carrying_texts():
    rng = random.Random("carried")
    for _ in range(40):
        words, strings = (
            ["The", "red", "car", "sees", "the", "green", "house"],
            rng.sample(CARRIED, rng.randint(1, 6)),
        )
        for string in strings:
            words.insert(rng.randint(0, len(words)), string)
        yield " ".join(words), strings


@pytest.mark.parametrize("name", ["toy_t5", "toy_marian", "bundled"])
def test_every_carried_string_comes_out_once(request, name):
    daemon, cases = request.getfixturevalue(name), list(carrying_texts())
    for (text, strings), reply in zip(cases, translate(daemon, [text for text, _ in cases]), strict=True):
        check_reply(text, reply)
        # A name that stands in without its accents comes out as often as the model said it.
        said = "".join(token for sentence in reply["sentences"] for token in sentence["target"]["tokens"])
        expected = [max(1, said.count("Lodz")) if string == "Łódź" else 1 for string in strings]
        assert [reply["translation"].count(string) for string in strings] == expected
        assert "<unk>" not in reply["translation"] and codes(reply)


def test_asking_for_an_alignment_never_changes_the_translation(toy):
    texts = [text for text, _ in carrying_texts()]
    head = {"layer": 0, "head": 1, "shift": True, "weight": 1}
    replies = [
        translate(toy, texts, **fields) for fields in ({}, {"alignment": False}, {"alignment_heads": [head]})
    ]
    found = [[(reply["translation"], codes(reply)) for reply in some] for some in replies]
    assert found[0] == found[1] == found[2]


def test_tokens_are_what_the_model_saw(toy_t5):
    sentence = translate(toy_t5, "The {colour} car is parked outside.")["sentences"][0]
    read = "".join(sentence["source"]["tokens"][:-1]).replace("▁", " ").strip()
    assert "{" not in read
    replay = toy_t5.post(
        "attention", text=read, prompt="", target_lang="fr", target_ids=sentence["target"]["ids"]
    )
    assert replay["source"]["ids"] == sentence["source"]["ids"]
    assert replay["target"]["logprobs"] == pytest.approx(sentence["target"]["logprobs"], abs=1e-4)


def test_white_space_and_markers_are_kept(toy_t5):
    reply = translate(toy_t5, "\ufeff  Hello.  The mouse sleeps.\r\n\r\n\t- The mouse sleeps. 👍\n12\n")
    assert reply["translation"] == "\ufeff  Bonjour.  La souris dort.\r\n\r\n\t- La souris dort. 👍\n12\n"
    assert [sentence["finish"] for sentence in reply["sentences"]] == ["end"] * 3 + ["copied"] * 2


def test_split_modes(toy_t5):
    text = "The mouse\r\nsleeps. Hello.\n\nGood night\n- Hello."
    assert sources(translate(toy_t5, text)) == ["The mouse", "sleeps.", "Hello.", "Good night", "- Hello."]
    wrapped = translate(toy_t5, text, split="paragraphs")
    assert sources(wrapped) == ["The mouse\r\nsleeps.", "Hello.", "Good night", "- Hello."]
    assert wrapped["translation"].startswith("La souris dort. Bonjour.\n\n")
    assert sources(translate(toy_t5, text, split="none")) == [text]
    assert sources(translate(toy_t5, text, prefix="La")) == [text]


@pytest.mark.parametrize("end", "\r\v\f\x85\u2028\u2029", ids=ascii)
@pytest.mark.parametrize("guards", [True, False])
def test_every_line_end_closes_a_sentence(toy_t5, end, guards):
    assert translate(toy_t5, f"Hello.{end}Hello.", guards=guards)["translation"] == f"Bonjour.{end}Bonjour."


def test_nothing_is_cut_inside_what_is_carried(toy_t5):
    plural = "{n, plural,\n one {One car. It is red.}\n other {# cars}}"
    reply = translate(toy_t5, f"The cow likes Go! Stop! and {plural}.", keep=["Go! Stop!"])
    assert len(reply["sentences"]) == 1 and "nested_braces" in codes(reply)
    assert "Go! Stop!" in reply["translation"] and plural in reply["translation"]


@pytest.mark.parametrize("split", ["sentences", "paragraphs"])
def test_a_fenced_block_of_code_is_copied(toy_t5, split):
    block = "\r\n```c\r\nred(car). The cow;\r\n\r\n    sleeps();\r\n```\r\n"
    reply = toy_t5.post("translate", text=f"The red car:{block}A cow sleeps.", split=split, target_lang="fr")
    assert block in reply["translation"]
    assert [sentence["finish"] == "copied" for sentence in reply["sentences"]] == [False, True, False]


def test_a_fence_inside_a_line_opens_no_block(toy_t5):
    reply = toy_t5.post("translate", text="A ``` cow.\nThe red car.\n~~~\nred\n~~~", target_lang="fr")
    assert sources(reply) == ["A ``` cow.", "The red car.", "~~~\nred\n~~~"]


def test_a_sentence_with_too_many_strings_to_carry_is_cut(toy_t5):
    text = "![" * 3000
    assert toy_t5.post("translate", text=text, target_lang="fr", alignment=False)["translation"] == text


def test_a_run_of_placeholders_is_read_in_linear_time(toy_t5):
    text, start = "%" * 120_000, time.monotonic()
    assert toy_t5.post("translate", text=text, target_lang="fr", alignment=False)["translation"] == text
    assert time.monotonic() - start < 5


def test_a_prefix_may_hold_what_the_model_cannot_spell(toy_t5):
    assert translate(toy_t5, "The mouse sleeps.", prefix="Łódź 😍 La")["translation"].startswith("Łódź 😍 La")


def test_nothing_is_placed_before_a_prefix(toy_marian):
    translation = translate(toy_marian, "“Muñoz” has {0} 😀 cars.", prefix="Une")["translation"]
    assert translation.startswith("Une ") and "Muñoz" in translation


def test_steps_say_why_the_model_did_not_run(toy_t5):
    reply = toy_t5.post("attention", text="3 + 4", target_lang="fr")
    assert (reply["steps"], [warning["code"] for warning in reply["warnings"]]) == ([], ["copied"])
    assert toy_t5.post("attention", text="3 + 4", target_lang="fr", guards=False)["steps"]


def test_alternatives_are_restored_too(toy_marian):
    sentence = translate(toy_marian, "Hello. The cow likes {x}.", n_best=3)["sentences"][1]
    assert len(sentence["alternatives"]) == 2
    for alternative in sentence["alternatives"]:
        assert alternative["target"]["text"].count("{x}") == 1
        assert alternative["target"]["span"][0] == sentence["target"]["span"][0]


@pytest.mark.parametrize("guards", [True, False])
def test_a_long_sentence_is_cut_at_clauses(tight, guards):
    text = ", ".join(["the cow sleeps"] * 30)
    reply = translate(tight, text, guards=guards)
    assert " ".join(sources(reply)) == text and "cut" in codes(reply)
    assert all(piece.endswith(",") for piece in sources(reply)[:-1])


def test_a_long_word_is_cut_without_guards_and_carried_with_them(tight):
    word = "zq" * 100
    assert "".join(sources(translate(tight, word, guards=False))) == word
    assert translate(tight, word)["translation"] == word


@pytest.mark.parametrize(
    ("route", "fields"),
    [("attention", {}), ("context", {}), ("align", {"target": "La"}), ("translate", {"prefix": "La"})],
)
@pytest.mark.parametrize("words", [50, 200_000])
def test_what_is_never_split_is_refused_when_too_long(tight, route, fields, words):
    detail = tight.refusal(413, route, text="cow " * words, target_lang="fr", **fields)
    assert "text" in detail and "40" in detail


def test_limits_name_their_figure(tight):
    assert "50 sentences" in tight.refusal(413, "translate", text="Hello.\n" * 51, target_lang="fr")
    assert "50 sentences" in tight.refusal(413, "translate", text="cow " * 200_000, target_lang="fr")
    assert "131072" in tight.refusal(413, "translate", text="/" * 200_000, target_lang="fr")
    assert "target" in tight.refusal(413, "align", text="Hello.", target="vache " * 50, target_lang="fr")
    assert "1024" in tight.refusal(413, "translate", text="Hello.", keep=["x" * 1025], target_lang="fr")
    assert len(translate(tight, "Hello.\n" * 50)["sentences"]) == 50


@pytest.mark.parametrize("space", ["", " ", "\t "])
def test_long_json_is_carried_whole(toy_marian, space):
    data = "{" + ",".join(f'{space}"key{at}":{at}' for at in range(1000)) + "}"
    reply = toy_marian.post("translate", text=f"The cow sees {data} here.")
    assert data in reply["translation"] and len(reply["sentences"]) == 1
