"""Compares BLEU on plain lines and on the same lines as Markdown, with emphasis and a link added to each.

    markdown_bleu.py SOURCE REFERENCE --target-lang fr [--url URL] [--lines N]

The marks go around runs of one to three words, chosen with a fixed seed. markdown-it-py takes them out again.
"""

import argparse
import random
import re
from pathlib import Path

import sacrebleu
from guards_bleu import translate
from markdown_it import MarkdownIt

PARSER = MarkdownIt("commonmark")
MARKS = [("*", "*"), ("**", "**"), ("_", "_"), ("[", "](https://example.org/page)")]


def marked_up(line: str, seeded: random.Random) -> str:
    words = re.sub(r"([\\`*_\[\]<&#])", r"\\\1", line).split(" ")
    half = len(words) // 2
    for low, high, marks in (0, half, MARKS[:3]), (half, len(words), MARKS[3:]):
        runs = [
            (start, start + length)
            for length in (1, 2, 3)
            for start in range(low, high - length + 1)
            if all(word.isalnum() for word in words[start : start + length])
        ]
        if runs:
            (start, end), (opener, closer) = seeded.choice(runs), seeded.choice(marks)
            words[start] = opener + words[start]
            words[end - 1] += closer
    return " ".join(words)


def children(markdown: str) -> list:
    return [child for token in PARSER.parse(markdown) for child in token.children or []]


def elements(markdown: str) -> list[str]:
    return sorted(child.type for child in children(markdown) if child.type != "text")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--target-lang", required=True)
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    parser.add_argument("--lines", type=int)
    options = parser.parse_args()
    lines = options.source.read_text(encoding="utf-8").splitlines()[: options.lines]
    references = options.reference.read_text(encoding="utf-8").splitlines()[: options.lines]
    seeded = random.Random(1)
    marked = [marked_up(line, seeded) for line in lines]

    plain = [item["translation"] for item in translate(options.url, lines, target_lang=options.target_lang)]
    print(f"plain: BLEU {sacrebleu.corpus_bleu(plain, [references]).score:.2f}")
    for name in "markdown", "text":
        items = translate(options.url, marked, target_lang=options.target_lang, format=name)
        results = [item["translation"] for item in items]
        texts = ["".join(child.content for child in children(result)) for result in results]
        kept = sum(elements(a) == elements(b) for a, b in zip(marked, results, strict=True))
        same = sum(a == b for a, b in zip(plain, texts, strict=True))
        print(
            f"format {name}: BLEU {sacrebleu.corpus_bleu(texts, [references]).score:.2f}; "
            f"of {len(lines)} lines, {kept} keep their elements and {same} have the plain line's text"
        )


if __name__ == "__main__":
    main()
