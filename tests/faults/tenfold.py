"""Ten times as much of each awkward kind must take at most twelve times the processor's time and the memory,
or be refused within two seconds."""

import argparse
import asyncio
import time
from dataclasses import dataclass

from awkward import FRENCH, ask_or_leave, fault_of
from awkward_requests import KINDS, SENTENCE, Kind
from traffic import Daemon, Verdicts, megabytes, processor_seconds

MOST_GROWTH, REFUSAL_SECONDS, LONGEST_WAIT = 12, 2, 30
# Costs below these are within the noise of the clock and of the allocator, and count as these.
LEAST_SECONDS, LEAST_MB = 0.03, 4


@dataclass(frozen=True)
class Cost:
    status: int
    fault: str | None
    waited: float
    seconds: float
    megabytes: float


def costs(options: argparse.Namespace, kind: Kind) -> list[Cost]:
    """Of a tenth of the largest size, and of all of it. A peak never falls, so each kind has a new daemon."""
    found = []
    with Daemon([options.model], "--threads", options.threads) as daemon:
        daemon.post("translate", text=SENTENCE, **FRENCH)
        at_rest = megabytes(daemon, "VmRSS")
        for size in (kind.largest // 10, kind.largest):
            message = kind.message(size, FRENCH)
            started, used = time.monotonic(), processor_seconds(daemon)
            reply = asyncio.run(ask_or_leave(daemon, message, LONGEST_WAIT))
            status, fault = (reply[0], fault_of(message, *reply)) if reply else (0, "no reply")
            waited, seconds = time.monotonic() - started, processor_seconds(daemon) - used
            found.append(Cost(status, fault, waited, seconds, megabytes(daemon, "VmHWM") - at_rest))
    return found


def judge(name: str, small: Cost, large: Cost, verdicts: Verdicts) -> None:
    if fault := small.fault or large.fault:
        verdicts.add(False, f"{name}: {fault}")
    elif large.status != 200:
        verdicts.add(large.waited <= REFUSAL_SECONDS, f"{name}: {large.status} in {large.waited:.2f} s")
    else:
        slower = large.seconds / max(small.seconds, LEAST_SECONDS)
        larger = large.megabytes / max(small.megabytes, LEAST_MB)
        verdicts.add(
            max(slower, larger) <= MOST_GROWTH,
            f"{name}: {small.seconds:.2f} to {large.seconds:.2f} s, "
            f"{small.megabytes:.0f} to {large.megabytes:.0f} MB",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=[""], help="only those whose names hold one of these")
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--threads", type=int, default=1)
    options, verdicts = parser.parse_args(), Verdicts()
    chosen = [
        name for name, kind in KINDS.items() if kind.linear and any(part in name for part in options.kinds)
    ]
    if not chosen:
        parser.error(f"no such kind; there are: {'; '.join(KINDS)}")
    for name in chosen:
        judge(name, *costs(options, KINDS[name]), verdicts)
    verdicts.end()


if __name__ == "__main__":
    main()
