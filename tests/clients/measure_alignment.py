#!/usr/bin/env python3
"""Aligns a corpus through the command. Gives pairs a second, and fails if memory grows along the way."""

import argparse
import lzma
import re
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path

from harness import COMMAND, Daemon, environment

ALLOWED_GROWTH_MIB = 8  # from the first quarter to the end


def memory_mib(pid):
    """Now and at its peak; None once the process has ended."""
    found = dict(re.findall(r"(VmRSS|VmHWM):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    return (int(found["VmRSS"]) / 1024, int(found["VmHWM"]) / 1024) if found else None


def write_pairs(corpus, count, path):
    opener = lzma.open if corpus.suffix == ".xz" else open
    with opener(corpus, "rt", encoding="utf-8", newline="\n") as lines:
        pairs = [line.replace("\t", " ||| ") for line in islice(lines, count)]
    path.write_text("".join(pairs), encoding="utf-8")
    return len(pairs)


def run_and_watch(daemon, pairs, links):
    """The seconds taken, and samples of (lines written, the command's memory, the daemon's)."""
    command = [*COMMAND, "align", pairs, "-o", links, "--target-lang", "fr", "--url", daemon.url]
    samples, started = [], time.monotonic()
    with subprocess.Popen(command, env=environment()) as process:
        while process.poll() is None:
            if links.exists() and (memory := memory_mib(process.pid)):
                samples.append((links.read_bytes().count(b"\n"), memory, memory_mib(daemon.process.pid)))
            time.sleep(0.2)
    if process.returncode:
        raise SystemExit(f"the command ended with status {process.returncode}")
    return time.monotonic() - started, samples


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a name or folder, as for `searchlight serve`")
    parser.add_argument("corpus", type=Path, help="English, a tab and French on each line; may be .xz")
    parser.add_argument("--pairs", type=int, default=20_000)
    parser.add_argument("--threads", type=int, default=0, help="the daemon's; 0 takes every core")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Daemon([arguments.model], "--threads", arguments.threads) as daemon,
    ):
        pairs, links = Path(folder, "pairs"), Path(folder, "links")
        count = write_pairs(arguments.corpus, arguments.pairs, pairs)
        seconds, samples = run_and_watch(daemon, pairs, links)
        lines = links.read_text().splitlines()
        daemon_seconds = daemon.metrics()["process_cpu_seconds_total"]
    assert len(lines) == count
    linked = sum(map(bool, lines))
    print(f"{count} pairs, {linked} with links, in {seconds:.1f} s: {count / seconds:.0f} a second")
    print(f"the daemon took {daemon_seconds:.0f} s of processor time")
    quarters = [min(samples, key=lambda sample: abs(sample[0] - count * part / 4)) for part in (1, 2, 3, 4)]
    print("  pairs   command MiB (peak)   daemon MiB (peak)")
    for done, ours, theirs in quarters:
        print(f"{done:7} {ours[0]:13.1f} ({ours[1]:.1f}) {theirs[0]:12.1f} ({theirs[1]:.1f})")
    for column, name in ((1, "command"), (2, "daemon")):
        if (growth := quarters[-1][column][1] - quarters[0][column][1]) > ALLOWED_GROWTH_MIB:
            raise SystemExit(f"the {name}'s peak memory grew by {growth:.1f} MiB after the first quarter")


if __name__ == "__main__":
    main()
