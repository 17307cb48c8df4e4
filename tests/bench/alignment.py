#!/usr/bin/env python3
"""Measures the alignment error rate through /v1/align, on pairs that the profile was not fitted to.

    alignment.py google-t5/t5-small --set fr en-fr.txt en-fr.gold --set ro en-ro.txt en-ro.gold

A text file has `source ||| target` on each line. Its gold file has that pair's links, `1-2` for a sure
one and `1p2` for a possible one. Every fit starts from the default link network, so for the sets that it has
seen, models/recipe/networks gives the fair figures.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Link = tuple[int, int]
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Pair:
    language: str
    source: str
    target: str
    sure: frozenset[Link]
    possible: frozenset[Link]  # with the sure ones


def parse_links(line: str, marks: str, base: int = 0) -> frozenset[Link]:
    return frozenset((int(i) - base, int(j) - base) for i, j in re.findall(rf"(\d+)[{marks}](\d+)", line))


def read_set(language: str, text: str, gold: str, base: int) -> Iterator[Pair]:
    lines = (Path(path).read_text("utf-8-sig").splitlines() for path in (text, gold))
    for line, links in zip(*lines, strict=True):
        source, target = (side.strip() for side in line.split("|||"))
        yield Pair(language, source, target, parse_links(links, "-", base), parse_links(links, "-p?", base))


def by_language(pairs: list[Pair]) -> dict[str, list[Pair]]:
    return {
        name: [p for p in pairs if p.language == name] for name in dict.fromkeys(p.language for p in pairs)
    }


def calibrate(options: argparse.Namespace, pairs: list[Pair], folder: Path) -> None:
    command = [options.binary, "calibrate", options.model, "--profile-dir", str(folder)]
    for language, group in by_language(pairs).items():
        text, gold = folder / f"{language}.txt", folder / f"{language}.gold"
        alone = options.scheme == "sources"
        text.write_text(
            "".join(f"{p.source}\n" if alone else f"{p.source} ||| {p.target}\n" for p in group), "utf-8"
        )
        command += ["--text", str(text), "--target-lang", language]
        if options.scheme in ("folds", "languages"):
            links = ([f"{i}{'-' if (i, j) in p.sure else 'p'}{j}" for i, j in p.possible] for p in group)
            gold.write_text("".join(" ".join(line) + "\n" for line in links), "utf-8")
            command += ["--gold", str(gold), "--gold-base", "0"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def daemon(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    command = [
        options.binary,
        "serve",
        options.model,
        *options.reverse,
        "--port",
        "0",
        "--profile-dir",
        str(folder),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            found = re.search(r"http://\S+:\d+", process.stdout.readline() if process.stdout else "")
            while found and process.poll() is None and not is_ready(found[0]):
                time.sleep(0.2)
            if not found or process.poll() is not None:
                sys.exit(f"the daemon did not start; run it to see why: {' '.join(command)}")
            yield found[0]
        finally:
            process.terminate()


def is_ready(url: str) -> bool:
    try:
        with OPENER.open(f"{url}/ready"):
            return True
    except urllib.error.URLError:
        return False


def align(url: str, language: str, pairs: list[Pair], batch: int = 64) -> Iterator[frozenset[Link]]:
    for start in range(0, len(pairs), batch):
        sources, targets = zip(*((p.source, p.target) for p in pairs[start : start + batch]), strict=True)
        body = {"text": sources, "target": targets, "target_lang": language, "matrix": False}
        with OPENER.open(f"{url}/v1/align", json.dumps(body).encode()) as reply:
            yield from (parse_links(item["alignment"]["pharaoh"], "-") for item in json.load(reply))


def splits(options: argparse.Namespace, pairs: list[Pair]) -> Iterator[tuple[list[Pair], list[Pair]]]:
    """What to fit on, and what to measure."""
    if options.scheme == "installed":
        yield [], pairs
    elif options.scheme == "languages":
        for language, group in by_language(pairs).items():
            yield [p for p in pairs if p.language != language], group
    else:
        for fold in range(options.folds):
            yield [p for i, p in enumerate(pairs) if i % options.folds != fold], pairs[fold :: options.folds]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument(
        "--set", nargs=3, action="append", required=True, metavar=("LANGUAGE", "TEXT", "GOLD")
    )
    parser.add_argument(
        "--scheme",
        choices=["folds", "languages", "pairs", "sources", "installed"],
        default="folds",
        help="folds: fit on the other folds' gold (default)\nlanguages: on the other languages' gold\n"
        "pairs: on the other folds' pairs, with no gold\nsources: on their source sentences alone\n"
        "installed: fit nothing; the shipped profile may have seen these pairs",
    )
    parser.add_argument("--reverse", nargs=1, default=[], metavar="MODEL", help="serve this one too")
    parser.add_argument("--folds", type=int, default=3)
    parser.add_argument("--gold-base", type=int, choices=[0, 1], default=1)
    parser.add_argument(
        "--binary", default=str(Path(__file__).resolve().parents[2] / "build" / "searchlight")
    )
    options = parser.parse_args()
    if options.folds < 2 or (options.scheme == "languages" and len({given[0] for given in options.set}) < 2):
        parser.error("cross-validation needs at least two folds, or two languages")
    return options


def main() -> None:
    options = read_options()
    pairs = [
        pair for name, text, gold in options.set for pair in read_set(name, text, gold, options.gold_base)
    ]
    tallies: dict[str, Counter[str]] = {language: Counter() for language in by_language(pairs)}
    for fitted, measured in splits(options, pairs):
        with tempfile.TemporaryDirectory() as folder:
            if fitted:
                calibrate(options, fitted, Path(folder))
            with daemon(options, Path(folder)) as url:
                for language, group in by_language(measured).items():
                    for pair, links in zip(group, align(url, language, group), strict=True):
                        tallies[language].update(
                            pairs=1,
                            links=len(links),
                            sure=len(pair.sure),
                            found=len(links & pair.sure),
                            allowed=len(links & pair.possible),
                        )
    print("| language | pairs | error rate, % | precision | recall |\n|---|---|---|---|---|")
    for language, n in tallies.items():
        error = 1 - (n["found"] + n["allowed"]) / max(n["links"] + n["sure"], 1)
        precision, recall = n["allowed"] / max(n["links"], 1), n["found"] / max(n["sure"], 1)
        print(
            f"| {language} | {n['pairs']} | {100 * error:.1f} | {100 * precision:.1f} | {100 * recall:.1f} |"
        )


if __name__ == "__main__":
    main()
