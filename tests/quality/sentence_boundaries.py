"""Scores a running daemon's sentence splitting.

    sentence_boundaries.py CASES.jsonl [--url URL]

Each line of CASES has `text` and its `sentences`, as pragmatic_segmenter's Golden Rules do.
"""

import argparse
import json
from pathlib import Path

import httpx


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    parser.add_argument("--split", default="sentences", choices=["sentences", "paragraphs"])
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.cases.read_text(encoding="utf-8").splitlines()]
    request = {"text": [case["text"] for case in cases], "target_lang": "fr", "split": options.split}
    reply = httpx.post(f"{options.url}/v1/translate", json=request | {"max_tokens": 1}, timeout=300)
    right = 0
    for case, item in zip(cases, reply.raise_for_status().json(), strict=True):
        found = [sentence["source"]["text"] for sentence in item["sentences"]]
        if [text.split() for text in found] == [text.split() for text in case["sentences"]]:
            right += 1
        else:
            print(f"wrong: {found}")
    print(f"{right} of {len(cases)}")


if __name__ == "__main__":
    main()
