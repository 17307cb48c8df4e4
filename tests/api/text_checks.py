"""What must hold of every translation, whatever the model wrote."""

import re

ENCODINGS = {"codepoints": ("utf-32-le", 4), "utf8": ("utf-8", 1), "utf16": ("utf-16-le", 2)}


def cut(text, span, unit="codepoints"):
    """The text of a span, which must lie inside `text` on character boundaries."""
    encoding, size = ENCODINGS[unit]
    data = text.encode(encoding)
    assert 0 <= span[0] <= span[1] <= len(data) // size
    data[: span[0] * size].decode(encoding)
    return data[span[0] * size : span[1] * size].decode(encoding)


def codes(reply):
    return {warning["code"] for sentence in reply["sentences"] for warning in sentence["warnings"]}


def sources(reply):
    return [sentence["source"]["text"] for sentence in reply["sentences"]]


def gaps(text, spans):
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def check_side(text, side, unit):
    assert cut(text, side["span"], unit) == side["text"]
    assert len(side["tokens"]) == len(side["ids"]) == len(side["spans"])
    for span in filter(None, side["spans"]):
        assert side["span"][0] <= span[0] <= span[1] <= side["span"][1]
        assert cut(text, span, unit) == cut(text, span, unit).strip(" \t\r\n")


def check_sentence(source, target, sentence, unit="codepoints"):
    check_side(source, sentence["source"], unit)
    check_side(target, sentence["target"], unit)
    alignment = sentence["alignment"]
    assert len(alignment["matrix"]) == len(sentence["target"]["ids"])
    for row in alignment["matrix"]:
        assert len(row) == len(sentence["source"]["ids"])
        assert abs(sum(row) - 1) < 1e-3 or not sentence["source"]["ids"]
    for name, text in ("source", source), ("target", target):
        words = alignment[f"{name}_words"]
        assert all(cut(text, word["span"], unit) == word["text"] for word in words)
        for link in alignment["links"]:
            assert link[f"{name}_index"] >= 0
            assert words[link[f"{name}_index"]] == {"text": link[name], "span": link[f"{name}_span"]}


def check_reply(text, reply, unit="codepoints"):
    for sentence in reply["sentences"]:
        check_sentence(text, reply["translation"], sentence, unit)


def assert_in_order(translation, strings):
    at = 0
    for string in strings:
        assert string in translation[at:], f"{string!r} is not next in {translation!r}"
        at = translation.index(string, at) + len(string)


def check_case(daemon, case):
    """A line of tests/fixtures/text-cases.jsonl."""
    text = case["request"]["text"]
    reply = daemon.post("translate", **{"target_lang": "fr"} | case["request"])
    translation = reply["translation"]
    check_reply(text, reply)
    assert "⁇" not in translation and translation.count("<unk>") == text.count("<unk>")
    if "equals" in case:
        assert translation == case["equals"]
    if "keeps" in case:
        assert_in_order(translation, case["keeps"])
        assert set(re.findall(r"\d+", text)) <= set(re.findall(r"\d+", translation))
        assert translation != text
    assert_in_order(translation, case.get("holds", []))
    assert not [wrong for wrong in case.get("lacks", []) if wrong in translation], translation
    if "same_as" in case:
        clean = daemon.post("translate", target_lang="fr", text=case["same_as"])["translation"]
        assert translation.replace("\ufeff", "").strip() == clean
    if "sentences" in case:
        assert len(reply["sentences"]) == case["sentences"]
    if "newlines" in case:
        assert translation.count("\n") == case["newlines"]
    if "growth" in case:
        assert 0 < len(translation) <= case["growth"] * len(text), translation
    return reply
