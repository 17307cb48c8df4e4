#!/usr/bin/env python3
"""How many tagged terms /v1/align projects exactly onto a human translation.

    PYTHONPATH=tests/api tests/quality/spans.py google-t5/t5-small terms.en terms.de terms.fr

The files have parallel lines with matching <g id="1">...</g> tags, and their extensions are their languages.
"""

import argparse
import re
from pathlib import Path

from daemon import Daemon

BATCH = 32


def untagged(line):
    """The text, and each tag's span in it."""
    text, spans, opened = "", {}, []
    for part in re.split(r'(<g id="\d+">|</g>)', line):
        if part.startswith("<g id="):
            opened.append((part, len(text)))
        elif part == "</g>":
            tag, start = opened.pop()
            spans[tag] = [start, len(text)]
        else:
            text += part
    return text, spans


def read(path):
    return [untagged(line) for line in path.read_text("utf-8").splitlines()]


def outcomes(daemon, pairs, language):
    for at in range(0, len(pairs), BATCH):
        sources, targets = zip(*pairs[at : at + BATCH], strict=True)
        replies = daemon.post(
            "align",
            text=[text for text, _ in sources],
            target=[text for text, _ in targets],
            spans=[list(spans.values()) for _, spans in sources],
            target_lang=language,
            alignment=False,
        )
        for (text, spans), (target, expected), reply in zip(sources, targets, replies, strict=True):
            for (tag, span), found in zip(spans.items(), reply["projected"], strict=True):
                if tag in expected:
                    yield (
                        found == expected[tag],
                        (text[slice(*span)], target[slice(*expected[tag])], found and target[slice(*found)]),
                    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("source", type=Path)
    parser.add_argument("targets", type=Path, nargs="+")
    parser.add_argument(
        "--show", action="store_true", help="list each miss: the term, the expected and the found"
    )
    options = parser.parse_args()
    with Daemon([options.model]) as daemon:
        for path in options.targets:
            results = list(
                outcomes(daemon, list(zip(read(options.source), read(path), strict=True)), path.suffix[1:])
            )
            exact = sum(right for right, _ in results)
            print(f"{path.name}: {exact} of {len(results)} exact, {exact / len(results):.1%}")
            for right, words in results:
                if options.show and not right:
                    print("   ", *words, sep=" | ")


if __name__ == "__main__":
    main()
