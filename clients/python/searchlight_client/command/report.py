"""What goes to standard error: the bar, each failed line, and at the end each kind of warning."""

import sys
from collections import Counter

from tqdm import tqdm

from .jobs import Outcome
from .output import Progress


def say(message: str) -> None:
    """A message may quote the input, which must not steer the terminal."""
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in message)
    tqdm.write(f"searchlight-client: {shown}", file=sys.stderr)


class Report:
    def __init__(self, show_bar: bool, done: int, total: int | None) -> None:
        self._bar = tqdm(initial=done, total=total, unit=" lines", disable=not show_bar, dynamic_ncols=True)
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def add(self, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            if outcome.fault:
                say(f"line {outcome.line.number}: {outcome.fault}")
            for code, detail in dict(outcome.warnings).items():
                self._counts[code] += 1
                self._examples.setdefault(code, f"line {outcome.line.number}: {detail}")
        self._bar.update(len(outcomes))

    def close(self, progress: Progress) -> None:
        self._bar.close()
        for code, count in self._counts.items():
            say(f"warning `{code}` on {count} line{'s' * (count > 1)}, first on {self._examples[code]}")
        if progress.failures:
            named = ", ".join(map(str, progress.first_failures))
            more = ", ..." if progress.failures > len(progress.first_failures) else ""
            say(f"{progress.failures} of {progress.lines} lines failed and were left empty: {named}{more}")
