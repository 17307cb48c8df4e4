"""How often a running daemon's /detect names the language of a line. Each file is named for its language."""

import argparse
import sys
from collections import Counter
from pathlib import Path

import httpx


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="such as pt.txt")
    parser.add_argument("--url", default="http://localhost:8080")
    parser.add_argument("--least", type=float, default=0.98, help="share of each file's lines")
    options, shares = parser.parse_args(), []
    with httpx.Client(base_url=options.url) as client:
        for file in options.files:
            replies = (client.post("/detect", json={"q": line}) for line in file.read_text().splitlines())
            found = Counter(reply.raise_for_status().json()[0]["language"] for reply in replies)
            shares.append(found[file.stem] / found.total())
            print(f"{file.stem}: {shares[-1]:.1%} {dict(found.most_common(4))}")
    sys.exit(min(shares) < options.least)


if __name__ == "__main__":
    main()
