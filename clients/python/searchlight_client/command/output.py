"""Writes the output, and beside an unfinished file a record from which the run can be resumed."""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import SearchlightError
from .jobs import Outcome
from .lines import Line

VERSION = 1
FAILURES_NAMED = 20


@dataclass
class Progress:
    settings: dict[str, Any]
    version: int = VERSION
    lines: int = 0
    input_sha256: str = ""
    output_bytes: int = 0
    output_sha256: str = ""
    failures: int = 0
    first_failures: list[int] = field(default_factory=list)


class Output:
    """Standard output if `path` is None. To resume, it takes from `lines` those that are already done."""

    def __init__(
        self, path: Path | None, settings: dict[str, Any], resume: bool, lines: Iterator[Line]
    ) -> None:
        self.progress = Progress(settings)
        self._read, self._written = hashlib.sha256(), hashlib.sha256()
        self._record: Path | None = None
        if path and (path.is_file() or not path.exists()):
            self._record = Path(f"{path.resolve()}.progress")
        elif resume:
            raise SearchlightError("--resume needs --output to name a regular file")
        self._file = self._open(path, resume, lines)
        self._save()

    @property
    def can_resume(self) -> bool:
        return self._record is not None

    def write(self, outcomes: list[Outcome]) -> None:
        data = "".join(f"{outcome.output}\n" for outcome in outcomes).encode()
        self._file.write(data)
        self._file.flush()
        self._written.update(data)
        for outcome in outcomes:
            self._count_as_read(outcome.line)
        failed = [outcome.line.number for outcome in outcomes if outcome.fault]
        self.progress.lines += len(outcomes)
        self.progress.output_bytes += len(data)
        self.progress.failures += len(failed)
        self.progress.first_failures = (self.progress.first_failures + failed)[:FAILURES_NAMED]
        self._save()

    def finish(self) -> None:
        self._file.close()
        if self._record:
            self._record.unlink()

    def _open(self, path: Path | None, resume: bool, lines: Iterator[Line]) -> BinaryIO:
        if path is None:
            return open(1, "wb", closefd=False)
        if not (self._record and path.exists() and path.stat().st_size):
            return path.open("wb")
        if self._record.exists() and resume:
            return self._reopen(path, self._record, lines)
        if self._record.exists():
            raise SearchlightError(
                f"{path} is unfinished: add --resume to go on, or delete it to start again"
            )
        if resume:
            raise SearchlightError(
                f"nothing to resume: {path} has no .progress file, so it is not unfinished"
            )
        return path.open("wb")

    def _reopen(self, path: Path, record: Path, lines: Iterator[Line]) -> BinaryIO:
        saved = _load(record)
        if changes := _changes(saved.settings, self.progress.settings):
            raise SearchlightError(f"cannot resume: {path} was begun with {changes}")
        for line in islice(lines, saved.lines):
            self._count_as_read(line)
        if self._read.hexdigest() != saved.input_sha256:
            raise SearchlightError(f"cannot resume: the first {saved.lines} lines of the input have changed")
        file = path.open("r+b")
        while chunk := file.read(min(1 << 20, saved.output_bytes - file.tell())):
            self._written.update(chunk)
        if self._written.hexdigest() != saved.output_sha256:
            file.close()
            raise SearchlightError(f"cannot resume: {path} has changed; delete it to start again")
        file.truncate(saved.output_bytes)  # what was written after the last record is done again
        self.progress = saved
        return file

    def _count_as_read(self, line: Line) -> None:
        self._read.update(line.raw.encode(errors="surrogatepass") + b"\n")

    def _save(self) -> None:
        if not self._record:
            return
        self.progress.input_sha256 = self._read.hexdigest()
        self.progress.output_sha256 = self._written.hexdigest()
        draft = Path(f"{self._record}.new")
        draft.write_text(json.dumps(asdict(self.progress)), encoding="utf-8")
        os.replace(draft, self._record)


def _load(record: Path) -> Progress:
    try:
        fields = json.loads(record.read_bytes())
        if fields["version"] > VERSION:
            raise SearchlightError(f"cannot resume: {record} was written by a later release")
        return Progress(**fields)
    except (ValueError, KeyError, TypeError):
        raise SearchlightError(f"cannot resume: {record} is damaged; delete it to start again") from None


def _changes(before: dict[str, Any], now: dict[str, Any]) -> str:
    changed = sorted(name for name in before.keys() | now.keys() if before.get(name) != now.get(name))
    return ", ".join(
        f"{name} {json.dumps(before.get(name))} (now {json.dumps(now.get(name))})" for name in changed
    )
