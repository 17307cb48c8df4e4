"""Counts findings of changed facts in human translations, and in the same with one number altered.

    facts.py FOLDER [--url URL] [--languages de,ja] [--lines N] [--show]

FOLDER holds parallel files named LANG.txt, among them en.txt, as FLORES does. The daemon needs a model that
takes every direction; findings rest on the texts alone, so that of make_m2m100.py will do. Exits with 1
when a direction has findings on more than 2% of its lines, or on fewer than 95% of the altered ones.
"""

import argparse
import random
import re
import sys
import unicodedata
from pathlib import Path

import httpx

FACTS = {"number", "unit", "currency", "time"}
BATCH = 64
MOST_FALSE, LEAST_FOUND = 0.02, 0.95


def review(url: str, languages: tuple[str, str], pairs: list[tuple[str, str]]) -> list[list[dict[str, str]]]:
    found = []
    for start in range(0, len(pairs), BATCH):
        texts, targets = zip(*pairs[start : start + BATCH], strict=True)
        request = {"text": texts, "target": targets, "source_lang": languages[0], "target_lang": languages[1]}
        reply = httpx.post(f"{url}/v1/align", json=request | {"review": True, "matrix": False}, timeout=600)
        found += [item["review"]["findings"] for item in reply.raise_for_status().json()]
    return found


def alter(text: str, rng: random.Random) -> str:
    """Changes one digit, of any of its numbers, into another of the same script."""
    number = rng.choice(list(re.finditer(r"\d+", text)))
    at = rng.randrange(*number.span())
    old = unicodedata.digit(text[at])
    new = rng.choice([digit for digit in range(10) if digit != old])
    return text[:at] + chr(ord(text[at]) - old + new) + text[at + 1 :]


def has_fact(findings: list[dict[str, str]]) -> bool:
    return any(finding["code"] in FACTS for finding in findings)


def measure(url: str, languages: tuple[str, str], pairs: list[tuple[str, str]], show: bool) -> bool:
    rng = random.Random(" ".join(languages))
    altered = [(text, alter(target, rng)) for text, target in pairs if re.search(r"\d", target)]
    given, damaged = review(url, languages, pairs), review(url, languages, altered)
    false, found = sum(map(has_fact, given)), sum(map(has_fact, damaged))
    others = sum(any(finding["code"] not in FACTS for finding in findings) for findings in given)
    print(
        f"{'-'.join(languages)}: {false} of {len(pairs)} lines ({false / len(pairs):.1%}),"
        f" {found} of {len(altered)} altered ({found / len(altered):.1%}); other findings on {others}"
    )
    for pair, findings in zip(pairs, given, strict=True) if show else ():
        if findings:
            print("   ", *(finding["detail"] for finding in findings), *pair, sep="\n    ")
    return false <= MOST_FALSE * len(pairs) and found >= LEAST_FOUND * len(altered)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    parser.add_argument("--languages")
    parser.add_argument("--lines", type=int)
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    files = {
        path.stem: path.read_text(encoding="utf-8-sig").splitlines()[: options.lines]
        for path in sorted(options.folder.glob("*.txt"))
    }
    others = options.languages.split(",") if options.languages else [name for name in files if name != "en"]
    held = [
        measure(options.url, (one, other), list(zip(files[one], files[other], strict=True)), options.show)
        for language in others
        for one, other in (("en", language), (language, "en"))
    ]
    sys.exit(0 if held and all(held) else 1)


if __name__ == "__main__":
    main()
