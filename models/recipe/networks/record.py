#!/usr/bin/env python3
"""Records every head's attention over the sentence pairs that the shipped networks are fitted to.

README.md beside this file lists the data, and the daemon that must be running.
"""

import argparse
import json
import random
import re
import struct
import urllib.request
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from damage import Links, Pair, damaged, is_long_enough

HERE = Path(__file__).resolve().parent
FIXTURES = HERE.parents[2] / "tests" / "fixtures"
Recording = tuple[str, Iterable[Pair], Pair]  # its name, its pairs, and the fields that choose the model
LONGEST = 28  # words of a line that is damaged


def post(url: str, fields: Pair, accept: str = "application/json") -> bytes:
    request = urllib.request.Request(url, json.dumps(fields).encode(), {"Accept": accept})
    with urllib.request.urlopen(request) as reply:
        body: bytes = reply.read()
    return body


def record(url: str, stem: Path, pairs: Iterable[Pair], fields: Pair) -> None:
    with stem.with_suffix(".jsonl").open("w") as index, stem.with_suffix(".bin").open("wb") as attention:
        for pair in pairs:
            request = {
                "text": pair["text"],
                "target": pair["target"],
                "include": ["weights"],
                "offsets": "utf8",
            }
            body = post(f"{url}/v1/attention", request | fields, "application/x-safetensors")
            end = 8 + struct.unpack("<Q", body[:8])[0]
            header = json.loads(body[8:end])
            reply = json.loads(header["__metadata__"]["reply"])
            layers, heads, steps, length = header["weights"]["shape"]
            weights = np.frombuffer(body[end:], np.float32).reshape(-1, steps, length).transpose(1, 2, 0)
            attention.write(np.rint(255 * np.sqrt(weights)).astype(np.uint8).tobytes())
            spans = {f"{side}_spans": reply[side]["spans"] for side in ("source", "target")}
            shape = {"layers": layers, "heads": heads, "logprobs": reply["target"]["logprobs"]}
            print(json.dumps(pair | fields | spans | shape), file=index)


def lines(path: Path) -> list[str]:
    return path.read_text("utf-8").rstrip("\n").split("\n")


def with_gold(source: str, target: str, links: str, *, swap: bool = False) -> Pair:
    sure: dict[tuple[int, int], bool] = {}
    for left, mark, right in re.findall(r"(\d+)([-p])(\d+)", links):
        key = (int(right) - 1, int(left) - 1) if swap else (int(left) - 1, int(right) - 1)
        sure[key] = sure.get(key, False) or mark == "-"
    text, target = (target, source) if swap else (source, target)
    return {
        "text": text.strip(),
        "target": target.strip(),
        "gold": sorted((*key, int(sure[key])) for key in sure),
    }


def gold(stem: Path, *, swap: bool = False) -> Iterator[Pair]:
    for line, links in zip(lines(stem.with_suffix(".txt")), lines(stem.with_suffix(".gold")), strict=True):
        source, target = line.split("|||")
        yield with_gold(source, target, links, swap=swap)


def german_news(english: list[str], german: list[str]) -> Iterator[Pair]:
    for line in lines(HERE / "newstest2013-en-de.links"):
        number, links = line.split("\t")
        source, target = (
            " ".join(re.findall(r"'s\b|\w+(?:[-.,]\w+)*|\S", side[int(number) - 1]))
            for side in (english, german)
        )
        yield with_gold(source, target, links)


def short(pairs: Iterable[Pair]) -> list[Pair]:
    return [pair for pair in pairs if len(pair["text"].split()) <= LONGEST]


def translated(url: str, pairs: list[Pair], fields: Pair) -> Iterator[Pair]:
    """The same sources, with the model's own translations."""
    for at in range(0, len(pairs), 32):
        batch = pairs[at : at + 32]
        request = {"text": [pair["text"] for pair in batch], "alignment": False} | fields
        for pair, reply in zip(batch, json.loads(post(f"{url}/v1/translate", request)), strict=True):
            yield pair | {"target": reply["translation"]}


def links_of(url: str, pair: Pair, fields: Pair) -> Links:
    request = {side: " ".join(pair[side].split()) for side in ("text", "target")} | fields | {"matrix": False}
    pharaoh = json.loads(post(f"{url}/v1/align", request))["alignment"]["pharaoh"]
    return [(int(left), int(right)) for left, right in re.findall(r"(\d+)-(\d+)", pharaoh)]


def turned(pair: Pair) -> Pair:
    return pair | {"text": pair["target"], "target": pair["text"]}


def recordings(url: str, data: Path) -> Iterator[Recording]:
    t5: dict[str, Any] = {code: {"model": "t5-small", "target_lang": code} for code in ("de", "fr", "ro")}
    into, out_of = {"model": "en-pt"}, {"model": "pt-en"}
    english, german, french = (lines(data / "news" / f"newstest2013.{code}") for code in ("en", "de", "fr"))
    yield "t5-hansards", gold(data / "alignment" / "hansards-en-fr"), t5["fr"]
    yield "t5-stories", gold(data / "alignment" / "alibi-en-fr"), t5["fr"]
    yield "t5-romanian", gold(data / "alignment" / "news-en-ro"), t5["ro"]
    yield "t5-german", gold(FIXTURES / "alignment-en-de"), t5["de"]
    yield "t5-german-news", german_news(english, german), t5["de"]
    yield "lstm-hansards", gold(data / "alignment" / "hansards-en-fr"), {"model": "lstm-en-fr"}
    yield "firefox-into", gold(FIXTURES / "alignment-en-pt"), into
    yield "firefox-out-of", gold(FIXTURES / "alignment-en-pt", swap=True), out_of

    edited = [json.loads(line) for line in lines(data / "review" / "mlqe-en-de.jsonl")]
    news = short(
        {"text": text, "target": target, "other_language": other}
        for text, target, other in zip(english, german, french, strict=True)
    )
    debates = short(
        dict(zip(("text", "target"), line.split("\t"), strict=True))
        for line in lines(data / "europarl" / "dev.tsv")
    )
    yield "t5-edited", edited, t5["de"]
    everyday = [
        dict(zip(("text", "target"), line.split("\t"), strict=True))
        for line in lines(data / "tatoeba" / "dev.tsv")
    ]
    random.Random(0).shuffle(everyday)
    portuguese = list(translated(url, news[1::3], into))
    brief = list(translated(url, everyday[:500], into))
    in_french = [pair | {"other_language": pair["target"]} for pair in everyday[500:560]] + news[2::60]

    def spoiled(
        name: str, pairs: Iterable[Pair], seed: int, fields: Pair, only: str | None = None
    ) -> Recording:
        return name, damaged(list(pairs), seed, lambda pair: links_of(url, pair, fields), only), fields

    yield spoiled("t5-damaged-news", filter(is_long_enough, news[::3]), 1, t5["de"])
    yield spoiled("t5-damaged-machine", (pair for pair in edited if pair["hter"] < 0.07), 2, t5["de"])
    yield spoiled("t5-damaged-debates", filter(is_long_enough, debates[:200]), 3, t5["fr"])
    yield spoiled("t5-damaged-everyday", everyday[600:900], 6, t5["fr"])
    yield spoiled("t5-wrong-language", in_french, 7, t5["de"], "other_language")
    yield spoiled("lstm-damaged-everyday", everyday[900:1300], 8, {"model": "lstm-en-fr"})
    yield spoiled("firefox-damaged-into", filter(is_long_enough, portuguese), 4, into)
    yield spoiled("firefox-damaged-out-of", filter(is_long_enough, map(turned, portuguese)), 5, out_of)
    yield spoiled("firefox-damaged-everyday", brief[:250], 9, into)
    yield spoiled("firefox-damaged-back", map(turned, brief[250:]), 10, out_of)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("folder", type=Path, help="where to write; a recording that is there is kept")
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name, pairs, fields in recordings(arguments.url, arguments.data):
        if not (arguments.folder / f"{name}.jsonl").exists():
            record(arguments.url, arguments.folder / name, pairs, fields)


if __name__ == "__main__":
    main()
