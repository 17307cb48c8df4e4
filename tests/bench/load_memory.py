"""Checks that loading peaks at no more than 1.3 times the weights' resident size plus 100 MB.

    python tests/bench/load_memory.py google-t5/t5-base facebook/bart-large-cnn

The peak is the daemon's VmHWM once it is ready; the weights' size is the one that it logs.
"""

import argparse
import json
import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

from daemon import Daemon


def measure(model, precision):
    """The weights' size and the peak, in MB."""
    with Daemon([model], "--precision", precision, "--log-format", "json") as daemon:
        status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    events = map(json.loads, daemon.log.splitlines())
    [weights] = [event["bytes"] for event in events if event["event"] == "loaded"]
    return weights / 1e6, int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    parser.add_argument("--precisions", nargs="+", default=["float32", "int8"])
    options = parser.parse_args()
    print("| model | precision | weights, MB | peak, MB | allowed, MB |\n|---|---|---|---|---|")
    within = True
    for model in options.models:
        for precision in options.precisions:
            weights, peak = measure(model, precision)
            allowed = 1.3 * weights + 100
            within &= peak <= allowed
            print(f"| {model} | {precision} | {weights:.0f} | {peak:.0f} | {allowed:.0f} |", flush=True)
    return 0 if within else 1


if __name__ == "__main__":
    sys.exit(main())
