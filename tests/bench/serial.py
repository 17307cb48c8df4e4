"""The share of the daemon's processor time that more cores would not divide, from `perf`'s call stacks.

The daemon has one worker thread, so that no spinning is counted.
"""

import collections
import re
import signal
import subprocess
import tempfile
import time

from contestants import T5
from costs import SEVEN_CAPTURES
from daemon import Daemon
from firefox_race import BARE
from load import drive
from race import spread_over

CLIENTS = 64
PLACES = ("event thread", "scheduler")


def stacks_of(daemon, route, requests):
    """For each sample, its thread and the functions on its stack."""
    with tempfile.TemporaryDirectory() as folder:
        sampling = ["-e", "cpu-clock", "-F", "2000", "--call-graph", "dwarf,16384", "-m", "2048"]
        command = ["perf", "record", "-q", "-o", "samples", "-N", *sampling, "-p", str(daemon.process.pid)]
        with subprocess.Popen(command, cwd=folder) as perf:
            time.sleep(1)
            drive(daemon.port, route, requests, CLIENTS)
            perf.send_signal(signal.SIGINT)
        listing = ["perf", "script", "-i", "samples", "--no-inline", "-F", "tid,ip,sym,dso"]
        samples = subprocess.check_output(listing, cwd=folder, text=True).strip().split("\n\n")
    return [(sample.split()[0], set(re.findall(r"\w+", sample))) for sample in samples]


def shares_of(stacks):
    event = {thread for thread, names in stacks if "libmicrohttpd" in names}
    assert len(event) == 1, "the stacks do not show one event thread"
    counts = collections.Counter()
    for thread, names in stacks:
        counts["event thread"] += thread in event
        # An upper bound: these functions also wait, wake threads and hand results back without the lock.
        counts["scheduler"] += any(name.startswith("sl_scheduler_") for name in names)
    return [counts[place] / len(stacks) for place in PLACES]


def serial_shares(options):
    """Rows of a load, its samples, and the share of each of PLACES."""
    loads = {
        "Firefox's model, bare": (options.firefox, "translate", BARE, 600),
        "Firefox's model, defaults": (options.firefox, "translate", {}, 600),
        "t5-small, defaults": (T5, "translate", {"target_lang": "de"}, 192),
        "t5-small, seven captures as JSON": (T5, "attention", {"target_lang": "de"} | SEVEN_CAPTURES, 96),
    }
    rows = []
    for name, (model, route, fields, count) in loads.items():
        pairs = spread_over(options.pairs, max(round(count * options.scale), 1))
        requests = [fields | {"text": source} for source, _ in pairs]
        with Daemon([model], "--precision", "int8") as daemon:
            daemon.post(route, **requests[0])
            stacks = stacks_of(daemon, route, requests)
        rows.append([name, len(stacks), *shares_of(stacks)])
    return rows
