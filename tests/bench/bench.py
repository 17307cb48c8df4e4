"""Races the daemon against its peers, and times its features. docs/performance.md gives the method."""

import argparse
import json
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import report
from contestants import CORES, generated_marian, t5_small
from costs import capture_costs, measure_costs
from explanations import measure_explanations
from firefox_race import race_firefox
from race import CELLS, race_cell
from serial import serial_shares
from wide import time_everything

FIREFOX_PARTS = {
    "firefox": lambda options: race_firefox(options, 1) + race_firefox(options, 64),
    "wide": time_everything,
    "serial": serial_shares,
}
COSTS = {"costs": measure_costs, "captures": capture_costs, "explain": measure_explanations}
PARTS = ["t5", "avx2", "marian", *COSTS, *FIREFOX_PARTS, "stalls"]


def parse_options():
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("source", type=Path, help="English lines, 2,000 or more")
    parser.add_argument("reference", type=Path, help="the same lines in German")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--firefox", type=Path, help="the folder of one of Firefox's models from English")
    parser.add_argument("--runs", type=int, default=5, help="warm runs of each engine in a cell")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the lines in a run")
    parser.add_argument("--retune", action="store_true", help="look for the peer's best settings again")
    parser.add_argument("--json", type=Path, help="keep every measurement here, as each is made")
    parser.add_argument("--plot", type=Path, help="draw the t5-small race in this picture")
    parser.add_argument("--tools", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    sides = (path.read_text("utf-8-sig").splitlines() for path in (options.source, options.reference))
    options.pairs = list(zip(*sides, strict=True))
    options.peer_python = options.tools / "peer/bin/python"
    processor = re.search(r"model name\s*: (.*)|$", Path("/proc/cpuinfo").read_text())[1]
    peers = f"CTranslate2 {version('ctranslate2')}, transformers {version('transformers')}"
    options.machine = f"{CORES} cores of {processor or 'an unnamed processor'}; {peers}."
    return options


def measure(options, results):
    """Fills `results`, and yields after each addition."""
    work = options.tools / "bench"
    work.mkdir(exist_ok=True)
    for part in (part for part in options.parts if part != "stalls"):
        if part in FIREFOX_PARTS:
            if options.firefox:
                results[part] = FIREFOX_PARTS[part](options)
                yield
            else:
                print(f"{part}: NOT RUN, since it needs --firefox", file=sys.stderr)
            continue
        model = (
            generated_marian(work, options.source, options.reference) if part == "marian" else t5_small(work)
        )
        if part in COSTS:
            results.setdefault("costs", {}).update(COSTS[part](options, model))
            yield
            continue
        for cell in CELLS:
            results.setdefault(part, []).append(race_cell(options, model, cell, avx2=part == "avx2"))
            print(f"{part}: {cell}: {report.ratio(results[part][-1]):.2f}x", file=sys.stderr)
            yield


def check_stalls():
    """These judge their own figures, and print them."""
    print("\n### Awkward requests\n", flush=True)
    scripts = [Path(__file__).parents[1] / "faults" / name for name in ("awkward.py", "tenfold.py")]
    return max(subprocess.run([sys.executable, script]).returncode for script in scripts)


def main():
    options = parse_options()
    results = {"machine": options.machine}
    for _ in measure(options, results):
        if options.json:
            options.json.write_text(json.dumps(results))
    print(report.markdown(results))
    if options.plot and "t5" in results:
        report.plot(results["t5"], options.plot)
    if "stalls" in options.parts:
        sys.exit(check_stalls())


if __name__ == "__main__":
    main()
