"""Requests that are small, or within the limits, and could still cost a great deal. Each kind has a size."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from traffic import request

Fields = dict[str, Any]
ALTERNATIVES = {"n_best": 16, "beam_size": 16}
HTML = {"format": "html"}
MARKDOWN, XML, MESSAGE = ({"format": name} for name in ("markdown", "xml", "message"))
REVIEW = {"review": True}
SENTENCE = "The red car is parked outside."


@dataclass(frozen=True)
class Kind:
    largest: int
    fields: Callable[[int], Fields]
    route: str = "/v1/translate"
    linear: bool = True  # false where the answer itself grows faster than the request

    def message(self, size: int, options: Fields) -> bytes:
        return request(self.route, options | self.fields(size))


def numbered(pattern: str, count: int, separator: str = " ") -> str:
    return separator.join(pattern.replace("#", str(number)) for number in range(count))


def around(text: str, **options: Any) -> Fields:
    return {"text": f"Fill in {text} now.", **options}


def as_pair(text: str) -> Fields:
    return {"text": f"Fill in {text} now.", "target": f"Remplissez {text} maintenant."}


def long_strings(count: int) -> list[str]:
    return [f"{'a ' * 400}{number}" for number in range(count)]


KINDS = {
    "placeholders": Kind(1990, lambda n: around("%s" * n)),
    "placeholders, alternatives": Kind(1990, lambda n: around("%s" * n, matrix=False, **ALTERNATIVES)),
    "placeholders apart": Kind(2000, lambda n: around(numbered("{name#}", n))),
    "placeholders in a pair": Kind(1990, lambda n: as_pair("%s" * n), "/v1/align"),
    "quoted JSON": Kind(500, lambda n: around("{" + numbered('"k#":#', n, ",") + "}")),
    "a long address": Kind(100_000, lambda n: around("https://example.org/" + "a/" * n)),
    "emoji": Kind(100_000, lambda n: around("😀" * n)),
    "combining marks": Kind(100_000, lambda n: around("e" + "\u0301\u0316" * n)),
    "open brackets": Kind(100_000, lambda n: around("{[(<*_`$" * n)),
    "spaces": Kind(1_000_000, lambda n: around(" " * n)),
    "a long number": Kind(100_000, lambda n: around("1" + ",000" * n)),
    "a long word": Kind(3_000_000, lambda n: around("x" * n)),
    "a long word, alternatives": Kind(3_000_000, lambda n: {"text": "x" * n} | ALTERNATIVES),
    "numbers in code": Kind(30_000, lambda n: around(f"<code>{numbered('#', n)}</code>", **HTML)),
    "stand-ins in code": Kind(30_000, lambda n: around(f"<code>{numbered('X#', n)}</code>", **HTML)),
    "empty tags": Kind(50_000, lambda n: around("<b></b>" * n, **HTML)),
    "nested tags": Kind(10_000, lambda n: around("<b>" * n + "this" + "</b>" * n, **HTML)),
    "tags, alternatives": Kind(20_000, lambda n: around("<img src=a>" * n, **HTML, **ALTERNATIVES)),
    "attributes": Kind(20_000, lambda n: around(f"<b {numbered('a#=1', n)}>this</b>", **HTML)),
    "items": Kind(1020, lambda n: {"text": ["a"] * n, "max_tokens": 2}),
    "sentences": Kind(1000, lambda n: {"text": "Go.\n" * n, "max_tokens": 2}),
    "empty lines": Kind(1_000_000, lambda n: {"text": "\n" * n + SENTENCE}),
    "items with a long prompt": Kind(11_000, lambda n: {"text": ["a"] * 1024, "prompt": "a " * (n // 2)}),
    "a prompt of one word": Kind(1_000_000, lambda n: {"text": ["a"] * 64, "prompt": "語" * n}),
    "items with kept strings": Kind(
        4090, lambda n: {"text": ["a"] * (n // 4), "keep": long_strings(n), "max_tokens": 2}
    ),
    "kept strings that nearly match": Kind(
        4090, lambda n: around(f"<code>{'a ' * 20 * n}</code>", keep=long_strings(n), **HTML)
    ),
    "Markdown emphasis": Kind(20_000, lambda n: around("*a**" * 9 + "_[" * n, **MARKDOWN)),
    "Markdown quotes": Kind(60, lambda n: {"text": "> " * n + SENTENCE} | MARKDOWN),
    "Markdown references": Kind(
        50_000, lambda n: {"text": numbered("[a#]: /b", n, "\n") + "\n\n" + SENTENCE} | MARKDOWN
    ),
    "Markdown cells": Kind(
        1000, lambda n: {"text": "|1" * n + "\n" + "|-" * n + "\n" + "|2\n" * n} | MARKDOWN
    ),
    "XML elements": Kind(20_000, lambda n: around(numbered('<x id="#"/>', n, ""), **XML)),
    "nested XML": Kind(250, lambda n: around("<g>" * n + "this" + "</g>" * n, **XML)),
    "plural branches": Kind(
        50, lambda n: around("{n, plural, " + numbered("=# {#}", n) + " other {it}}", **MESSAGE)
    ),
    "nested selects": Kind(15, lambda n: around("{a, select, other {" * n + "it" + "}}" * n, **MESSAGE)),
    "spans": Kind(10_000, lambda n: around("<b></b>" * (n // 10), spans=[[0, n // 2]] * n, **HTML)),
    "items to detect": Kind(
        1020, lambda n: {"text": ["Já está."] * n, "source_lang": "auto", "max_tokens": 2}
    ),
    "a text left unchanged": Kind(100_000, lambda n: {"text": "Il est là. " * n, "source_lang": "fr"}),
    "a text left unchanged, to review": Kind(
        2_000_000, lambda n: {"text": "a " * n, "source_lang": "fr"} | REVIEW
    ),
    "a text to detect": Kind(200_000, lambda n: {"q": "Já está. " * n}, "/detect"),
    "LibreTranslate's alternatives": Kind(
        3_000_000, lambda n: {"q": "x" * n, "source": "en", "target": "fr", "alternatives": 15}, "/translate"
    ),
    "items with a glossary": Kind(
        4090,
        lambda n: {
            "text": ["a"] * (n // 4),
            "glossary": dict.fromkeys(numbered("a #", n, ",").split(","), "b"),
            "max_tokens": 2,
        },
    ),
    "numbers to review": Kind(
        30_000, lambda n: as_pair(f"<code>{numbered('#', n)}</code>") | HTML | REVIEW, "/v1/align"
    ),
    "placeholders to review": Kind(1990, lambda n: around("%s" * n, **REVIEW, **ALTERNATIVES)),
    "a long pair to explain": Kind(200, lambda n: as_pair("a cow, " * (n // 4)), "/v1/explain", linear=False),
    "a long pair to occlude": Kind(
        100, lambda n: as_pair("a cow, " * (n // 4)) | {"method": "occlusion"}, "/v1/explain", linear=False
    ),
    "a glossary that never matches": Kind(
        50_000, lambda n: {"text": [SENTENCE] * 8, "glossary": {f"red car {at}": "auto" for at in range(n)}}
    ),
    "terms that the model would not write": Kind(
        200, lambda n: around("red car " * n, glossary={"red": "Zyx", "car": "Qwv"})
    ),
    "long outputs, wide beams": Kind(
        200, lambda n: {"text": SENTENCE, "min_tokens": n, "max_tokens": n, "matrix": False} | ALTERNATIVES
    ),
}


def draw(seeded: random.Random, options: Fields) -> tuple[str, bytes]:
    """A request and its name. Half are of the largest size, and the rest are spread over three decades."""
    name = seeded.choice(list(KINDS))
    size = max(1, int(KINDS[name].largest / seeded.choice([1, 1000 ** seeded.random()])))
    extra = seeded.choice([{}, {}, {"offsets": "utf16"}, {"offsets": "utf8"}, {"guards": False}])
    return f"{name}, {size} {extra or ''}".strip(), KINDS[name].message(size, options | extra)
