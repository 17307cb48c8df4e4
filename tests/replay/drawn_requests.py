"""Varied requests for every route, good and bad, drawn from a seed."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Fields = dict[str, Any]
PICTURE, TENSORS = "image/svg+xml", "application/x-safetensors"
STEP_CAPTURES = ["scores", "weights", "entropy", "query", "context", "contributions", "candidates"]
SELF_CAPTURES = ["decoder_weights", "encoder_weights", "encoder_queries", "encoder_keys", "encoder_values"]
TEXTS = [
    "The red car is parked outside.",
    "She paid $1,250.50 for 3 tickets on 12 May. It was too much!",
    "Hello, {name}! You have %d new messages 😀 at https://example.org/inbox.",
    "“Wait,” he said — it’s Łukasz’s turn.\r\n\r\nNobody\nanswered.",
    "東京 is large. Москва is cold.",
    "  WARNING: DO NOT OPEN\t",
    "",
]
PAGES = [
    "The <b>red</b> car is <a href='/x?a=1&amp;b=2'>parked outside</a>.",
    "<h1>Good morning</h1><p>Run <code>make all</code> and wait.<br>Then <i>go <b>home</b></i>.</p>",
    '<p translate="no">Keep this.</p><img alt="A small dog" src=d.png> Fish &amp; chips <!-- note -->',
    "<ul><li>One cat<li>Two <em>big dogs</ul><script>let a = 1 < 2;</script>",
]
TARGETS = ["La voiture rouge est garée dehors.", "Elle a payé 3 billets.", "Bonjour 😀, {name} !", ""]
EDITS: list[Fields] = [
    {"temperature": 50},
    {"steps": [1, 2], "mask": [0, 1]},
    {"layers": [0], "heads": [0], "ablate": True},
    {"attention": "encoder", "layers": [0], "ablate": True},
    {"attention": "decoder", "heads": [0], "ablate": True},
]
BAD_FIELDS: dict[str, list[Any]] = {
    "text": [None, 7, [], ["Hello.", 7], ["a"] * 1025, "cow " * 3000],
    "model": ["absent", 3],
    "target_lang": ["xx", None],
    "source_lang": ["xx"],
    "beam_size": [0, 17, 1.5, "2"],
    "n_best": [0, 99],
    "min_tokens": [-1, 5000],
    "max_tokens": [0, 5000],
    "length_penalty": ["long"],
    "decimals": [13],
    "offsets": ["bytes"],
    "split": ["words"],
    "format": ["pdf"],
    "keep": ["car", [""], [1]],
    "guards": ["yes"],
    "prompt": [1],
    "target": [["a"], 1],
    "target_ids": [[10**6], [-1], []],
    "prefix_ids": [[10**6]],
    "layers": [[99], [0, 0], []],
    "heads": [[-99]],
    "include": [["everything"], "weights"],
    "candidates": [0, 65],
    "alignment_heads": [[{"layer": 99, "head": 0}], []],
    "edits": [[{}], [{"temperature": 0}], [{"mask": [999]}], [{"scores": [1]}], [{"query": [1]}]],
    "colour": ["red"],
}
BAD_BODIES = ["", "{", "[]", '{"text": "a", "text": "b"}', '{"text": "\\ud800"}', '{"text": 1e999}']
VECTORS: list[Fields] = [
    {"query": [1, 0], "keys": [[2, 0], [0, 2]], "values": [[10], [20]]},
    {"query": [1, 2], "keys": [[2], [3]], "query_projection": [[1, 0.5]], "key_projection": [[0.1]]},
    {"query": [0.3], "keys": [[2], [3]], "scale": 7, "decimals": 2},
    {"scores": [1, 2, 3]},
    {"scores": []},
    {"query": [1], "keys": [[1, 2]]},
    {"query": [1e38], "keys": [[1e38]]},
]


@dataclass(frozen=True)
class Request:
    path: str
    body: str | None = None
    accept: str = "*/*"


def post(route: str, fields: Fields, accept: str = "*/*") -> Request:
    return Request(f"/v1/{route}", json.dumps(fields, ensure_ascii=False), accept)


class Drawer:
    """Draws requests for one model, most of which it can serve."""

    def __init__(self, seed: int, model: Fields, lines: list[str]) -> None:
        self.random = random.Random(f"{seed} {model['model']}")
        self.model = model
        self.lines = lines or TEXTS

    def some(self, chance: float, **choices: list[Any]) -> Fields:
        return {name: self.random.choice(among) for name, among in choices.items() if self.often(chance)}

    def often(self, chance: float) -> bool:
        return self.random.random() < chance

    def text(self) -> str:
        return self.random.choice(self.lines if self.often(0.5) else TEXTS)

    def shared(self) -> Fields:
        options = self.some(0.3, offsets=["utf8", "utf16", "codepoints"], keep=[["red car"], ["the", "May"]])
        options |= self.some(0.1, guards=[False, True], prompt=["", "summarize: "])
        return self.model | {"text": self.text()} | options

    def search(self) -> Fields:
        options = self.some(0.25, length_penalty=[0, 0.6, 2], min_tokens=[2, 6], decimals=[0, 3, 12])
        options |= self.some(0.1, prefix=["La", "Le petit "]) or self.some(0.05, prefix_ids=[[5, 9]])
        return options | {"beam_size": self.random.choice([1, 1, 2, 4])} | self.some(0.6, max_tokens=[8, 20])

    def aligning(self) -> Fields:
        options = self.some(0.2, matrix=[False], alignment_heads=[[{"layer": 0, "head": 0, "shift": True}]])
        options |= self.some(0.1, alignment=[False])
        return options | ({"format": "html", "text": self.random.choice(PAGES)} if self.often(0.25) else {})

    def translate(self) -> Fields:
        fields = self.shared() | self.search() | self.aligning()
        fields |= self.some(0.3, split=["none", "paragraphs", "sentences"])
        return fields | ({"n_best": 3, "beam_size": 3} if self.often(0.2) else {})

    def align(self) -> Fields:
        return self.shared() | self.aligning() | {"target": self.random.choice(TARGETS)}

    def steps(self) -> Fields:
        captures = [*STEP_CAPTURES, "keys", "values", "encoder_states"]
        captures += [] if "lstm" in self.model["model"] else SELF_CAPTURES
        fields = self.shared() | self.some(0.8, layers=[[0], [-1]], heads=[[0], [-1]])
        fields |= self.some(0.7, include=[self.random.sample(captures, 3)])
        fields |= self.some(0.3, edits=[self.random.sample(EDITS, count) for count in (1, 1, 2)])
        forced = self.some(0.2, target=TARGETS) or self.some(0.1, target_ids=[[5, 9, 7, 1]])
        return fields | (forced or self.search() | {"max_tokens": 12})

    def in_some_form(self, route: str, fields: Fields) -> Request:
        form = self.random.choice(["whole", "whole", "whole", "array", "stream", "other"])
        if form == "array":
            targets = {"target", "target_ids", "prefix", "prefix_ids"} & fields.keys()
            fields |= {name: [fields[name]] * 3 for name in sorted(targets)}
            fields["text"] = [fields["text"], self.text(), self.random.choice(TEXTS)]
        elif form == "stream":
            fields["stream"] = True
        elif form == "other" and route != "tokenize":
            has_tensors = route in ("attention", "context")
            return post(route, fields, TENSORS if has_tensors and self.often(0.6) else PICTURE)
        return post(route, fields)

    def request(self) -> Request:
        makers = {"translate": self.translate, "align": self.align, "tokenize": self.shared}
        route = self.random.choices(
            ["translate", "align", "attention", "context", "tokenize"], [5, 2, 3, 2, 1]
        )[0]
        return self.in_some_form(route, makers.get(route, self.steps)())


def bad_requests(model: Fields) -> Iterator[Request]:
    good = model | {"text": "The red car.", "max_tokens": 4}
    for name, values in BAD_FIELDS.items():
        for route in ("translate", "attention"):
            yield from (post(route, good | {name: value}) for value in values)
    yield from (Request("/v1/translate", body) for body in BAD_BODIES)
    yield from (post(route, good) for route in ("align", "tokenize", "attend", "absent", "models"))
    yield from (post("translate", good, accept) for accept in (TENSORS, "text/csv"))
    yield post("translate", good | {"text": ["a", "b"], "stream": True})
    yield post("translate", good | {"text": ["a", "b"]}, PICTURE)
    yield post("attention", good | {"text": ["a", "cow " * 3000, "b"]})
    yield Request("/v1/translate")


def draw(seed: int, models: list[tuple[Fields, int]], lines: list[str]) -> Iterator[Request]:
    """`models` has the fields that choose each model, and how many requests it gets."""
    yield from (Request(path) for path in ("/health", "/ready", "/v1/models"))
    yield from (post("attend", fields) for fields in VECTORS)
    yield from bad_requests(models[-1][0])
    for model, count in models:
        drawer = Drawer(seed, model, lines)
        yield from (drawer.request() for _ in range(count))
