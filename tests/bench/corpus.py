#!/usr/bin/env python3
"""Times every head's weights for many pairs through the Python client, against aligning the same pairs."""

import argparse
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tests" / "api"), str(ROOT / "clients" / "python")]

from daemon import Daemon  # noqa: E402
from searchlight_client import Client, Problem  # noqa: E402

TARGET = 1.3


def align(client, pairs, language):
    """In the same batches, and without the matrices, which is the fastest way."""
    batches = [pairs[start : start + 32] for start in range(0, len(pairs), 32)]
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(
            lambda batch: client.align_many(batch, target_lang=language, matrix=False), batches
        )
        return [result for reply in replies for result in reply]


def weights(client, pairs, language):
    return client.attention_many(pairs, target_lang=language, include=["weights"], progress=False)


def seconds(task, *arguments):
    started = time.perf_counter()
    results = task(*arguments)
    assert not any(isinstance(result, Problem) for result in results)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a name or folder, as for `searchlight serve`")
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path, help="the same lines in the other language")
    parser.add_argument("--target-lang", required=True)
    parser.add_argument("--pairs", type=int, default=500)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--threads", type=int, default=0, help="the daemon's; 0 takes every core")
    options = parser.parse_args()
    sides = (path.read_text("utf-8-sig").splitlines() for path in (options.source, options.target))
    pairs = list(zip(*sides, strict=True))[: options.pairs]
    with Daemon([options.model], "--threads", options.threads) as daemon, Client(daemon.url) as client:
        align(client, pairs[:16], options.target_lang)
        runs = [
            [seconds(task, client, pairs, options.target_lang) for task in (align, weights)]
            for _ in range(options.runs)
        ]
    aligning, weighing = map(statistics.median, zip(*runs, strict=True))
    print(f"{len(pairs)} pairs: aligned in {aligning:.2f} s, weights in {weighing:.2f} s")
    print(f"{weighing / aligning:.2f} times as long; the target is {TARGET}")
    sys.exit(weighing / aligning > TARGET)


if __name__ == "__main__":
    main()
