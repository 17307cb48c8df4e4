"""Compares BLEU with a running daemon's defaults and with its bare model.

    guards_bleu.py SOURCE REFERENCE --target-lang fr [--url URL] [--lines N]

A line that comes back as one sentence with no warning is the bare model's own, so only the other lines
are translated twice. --all translates every line twice, checks that, and compares the times with alignments.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from typing import Any

import httpx
import sacrebleu

BATCH = 100


def translate(url: str, lines: list[str], **fields: object) -> list[dict[str, Any]]:
    items: list[dict[str, Any]] = []
    for start in range(0, len(lines), BATCH):
        request = {"text": lines[start : start + BATCH], "matrix": False, **fields}
        items += httpx.post(f"{url}/v1/translate", json=request, timeout=600).raise_for_status().json()
    return items


def codes(item: dict[str, Any]) -> set[str]:
    found = {warning["code"] for sentence in item["sentences"] for warning in sentence["warnings"]}
    if any(sentence["finish"] == "copied" for sentence in item["sentences"]):
        found.add("copied")
    return found if len(item["sentences"]) == 1 else found | {"split"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--target-lang", required=True)
    parser.add_argument("--model")
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    parser.add_argument("--lines", type=int)
    parser.add_argument("--all", action="store_true")
    options = parser.parse_args()
    sources = options.source.read_text(encoding="utf-8").splitlines()[: options.lines]
    references = options.reference.read_text(encoding="utf-8").splitlines()[: options.lines]

    chosen = {"target_lang": options.target_lang, "model": options.model}
    started = time.monotonic()
    guarded = translate(options.url, sources, **chosen)
    halfway = time.monotonic()
    repeated = [at for at, item in enumerate(guarded) if options.all or codes(item)]
    items = translate(options.url, [sources[at] for at in repeated], **chosen, guards=False, split="none")
    slower = (halfway - started) / (time.monotonic() - halfway)
    bare = list(guarded)
    for at, item in zip(repeated, items, strict=True):
        bare[at] = item

    changed = [a for a, b in zip(guarded, bare, strict=True) if a["translation"] != b["translation"]]
    print(f"{len(sources)} lines, {len(changed)} changed")
    print(dict(Counter(code for item in guarded for code in codes(item)).most_common()))
    if options.all:
        print(f"changed without a warning or a split: {sum(not codes(item) for item in changed)}")
        print(f"the defaults take {slower:.2f} times as long")
    for name, found in ("defaults", guarded), ("bare", bare):
        # transformers leaves the unknown token out when it decodes, which flatters the bare model.
        texts = [item["translation"].replace("<unk>", "") for item in found]
        print(f"{name}: BLEU {sacrebleu.corpus_bleu(texts, [references]).score:.2f}")


if __name__ == "__main__":
    main()
