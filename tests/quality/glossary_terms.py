"""How many of a glossary's terms a running daemon writes, and at what cost in BLEU and time.

    glossary_terms.py TERMS.jsonl --target-lang de [--url URL] [--model ID]

Each line of the file has a `text`, its `reference` and its `glossary`.
"""

import argparse
import json
import time
from pathlib import Path

import httpx
import sacrebleu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("terms", type=Path)
    parser.add_argument("--target-lang", required=True)
    parser.add_argument("--model")
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    options = parser.parse_args()
    lines = [json.loads(line) for line in options.terms.read_text(encoding="utf-8").splitlines()]

    written: dict[bool, list[str]] = {False: [], True: []}
    seconds = {False: 0.0, True: 0.0}
    with httpx.Client(base_url=options.url, timeout=600) as client:
        for line in lines:
            for obeys in written:  # in turn, so that other load falls on both alike
                request = {"text": line["text"], "target_lang": options.target_lang, "model": options.model}
                started = time.monotonic()
                reply = client.post(
                    "/v1/translate", json=request | {"glossary": line["glossary"] if obeys else None}
                )
                seconds[obeys] += time.monotonic() - started
                written[obeys].append(reply.raise_for_status().json()["translation"])

    for obeys, texts in written.items():
        found = [
            term.lower() in text.lower()
            for line, text in zip(lines, texts, strict=True)
            for term in line["glossary"].values()
        ]
        bleu = sacrebleu.corpus_bleu(texts, [[line["reference"] for line in lines]]).score
        name = "with the glossary" if obeys else "without"
        print(f"{name}: {sum(found)} of {len(found)} terms, BLEU {bleu:.2f}, {seconds[obeys]:.1f} s")


if __name__ == "__main__":
    main()
