#!/usr/bin/env python3
"""What the default alignment, and a review on top of it, add to a translation.

    PYTHONPATH=tests/api tests/bench/link_costs.py google-t5/t5-small newstest2013.en --target-lang de

It counts the daemon's processor time on one thread, which other programs disturb less than they do the clock.
"""

import argparse
import statistics
from pathlib import Path

from daemon import Daemon

VARIANTS = [{"alignment": False}, {}, {"review": True}]


def processor_seconds(daemon):
    threads = Path(f"/proc/{daemon.process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def seconds_of(daemon, fields):
    start = processor_seconds(daemon)
    daemon.client.post("/v1/translate", json=fields).raise_for_status()
    return processor_seconds(daemon) - start


def link_costs(daemon, requests, runs):
    """Each request is sent in every variant in turn, so that all meet the same machine."""
    rounds = []
    for _ in range(runs):
        times = [[seconds_of(daemon, fields | variant) for variant in VARIANTS] for fields in requests]
        rounds.append([sum(column) for column in zip(*times, strict=True)])
    bare, aligned, reviewed = (statistics.median(column) for column in zip(*rounds, strict=True))
    return bare, aligned / bare, reviewed / aligned


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("text", type=Path, help="a sentence on each line")
    parser.add_argument("--target-lang")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--lines", type=int, default=64)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    lines = options.text.read_text("utf-8").splitlines()
    lines = lines[:: max(len(lines) // options.lines, 1)][: options.lines]
    print("| texts in a request | ms a line, bare | with alignment | with review too |\n|---|---|---|---|")
    with Daemon([options.model], "--precision", options.precision) as daemon:
        daemon.post("translate", text=lines[0], target_lang=options.target_lang, review=True)
        for size in (1, 32):
            requests = [
                {"text": lines[at : at + size], "target_lang": options.target_lang}
                for at in range(0, len(lines), size)
            ]
            bare, aligned, reviewed = link_costs(daemon, requests, options.runs)
            print(f"| {size} | {1000 * bare / len(lines):.1f} | {aligned - 1:+.1%} | {reviewed - 1:+.1%} |")


if __name__ == "__main__":
    main()
