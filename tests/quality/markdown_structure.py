"""Translates Markdown on a running daemon, and has an independent parser compare each result with its source.

    markdown_structure.py FILE... --target-lang fr [--url URL] [--show]

A FILE that ends in .json holds the examples of the CommonMark specification, as its spec.json does.
"""

import argparse
import json
import sys
from pathlib import Path

import httpx

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))
from markdown_shape import COMMONMARK, GITHUB, paragraphs, shape

FEWEST_WORDS = 5


def is_prose(words):
    return sum(word.strip(".,;:!?()\"'").isalpha() for word in words) >= FEWEST_WORDS


def first_difference(before, after):
    return next((pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]), "one is longer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--target-lang", required=True)
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    parser.add_argument("--show", action="store_true", help="print what differs, and what was not translated")
    options = parser.parse_args()
    texts = []
    for path in options.files:
        text = path.read_bytes().decode()
        if path.suffix == ".json":
            texts += [(f"example {one['example']}", one["markdown"], COMMONMARK) for one in json.loads(text)]
        else:
            texts.append((path.name, text, GITHUB))

    same = prose = translated = 0
    with httpx.Client(base_url=options.url, timeout=600) as client:
        for name, text, reader in texts:
            request = {"text": text, "format": "markdown", "target_lang": options.target_lang}
            reply = client.post("/v1/translate", json=request | {"alignment": False}).json()
            translation = reply.get("translation", "")
            before, after = shape(text, reader), shape(translation, reader)
            same += before == after
            if options.show and before != after:
                shown = f"{text!r}\n  {translation!r}" if len(text) < 300 else first_difference(before, after)
                print(f"{name}: {reply.get('detail', shown)}")
            # A paragraph counts as untranslated if its words stand anywhere in the result.
            written = {tuple(words) for words in paragraphs(translation, reader)}
            for words in filter(is_prose, paragraphs(text, reader)):
                prose += 1
                translated += bool(translation) and tuple(words) not in written
                if options.show and tuple(words) in written:
                    print(f"{name}: not translated: {' '.join(words)[:100]}")
    print(f"{same} of {len(texts)} texts keep their structure ({same / len(texts):.1%})")
    print(f"{translated} of {prose} paragraphs of prose are translated ({translated / max(prose, 1):.1%})")


if __name__ == "__main__":
    main()
