"""What goes to standard error: the bar, each failure and finding, and at the end each kind of warning."""

import sys
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable

from tqdm import tqdm

from .sending import Warnings


def printable(text: str) -> str:
    """Text from the input must not steer the terminal."""
    return "".join(
        letter if unicodedata.category(letter) not in ("Cc", "Cs", "Zl", "Zp") else ascii(letter)[1:-1]
        for letter in text
    )


def say(message: str) -> None:
    tqdm.write(f"searchlight-client: {printable(message)}", file=sys.stderr)


class Report:
    """Threads may share one. The bar counts lines, or else bytes."""

    def __init__(self, show_bar: bool, total: int | None, done: int = 0, counts_lines: bool = True) -> None:
        self._bar = tqdm(
            initial=done,
            total=total,
            unit=" lines" if counts_lines else "B",
            unit_scale=not counts_lines,
            disable=not show_bar,
            dynamic_ncols=True,
        )
        self._noun = "line" if counts_lines else "text"
        self._lock = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self.failures = 0

    def advance(self, amount: int) -> None:
        with self._lock:
            self._bar.update(amount)

    def fail(self, place: str, cause: str) -> None:
        with self._lock:
            self.failures += 1
        say(f"{place}: {cause}")

    def note(self, place: str, warnings: Warnings, findings: Iterable[str] = ()) -> None:
        for finding in findings:
            say(f"{place}: to review: {finding}")
        with self._lock:
            for code, detail in dict(warnings).items():
                self._counts[code] += 1
                self._examples.setdefault(code, f"{place}: {detail}")

    def close(self) -> None:
        self._bar.close()
        for code, count in self._counts.items():
            counted = f"{count} {self._noun}{'s' * (count > 1)}"
            say(f"warning `{code}` on {counted}, first on {self._examples[code]}")
