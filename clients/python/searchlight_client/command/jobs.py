"""Sends a batch of lines, and turns each reply into a line of output."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..client import Client
from ..errors import Problem, SearchlightError
from ..results import Aligned
from ..views import Json
from .lines import Line
from .sending import Result, Task, Warnings, findings_of, identity, warnings_of

_ONE_LINE = str.maketrans("\r\n", "  ")
_ESCAPED_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@dataclass(frozen=True, slots=True)
class Outcome:
    line: Line
    output: str = ""
    fault: str | None = None
    warnings: Warnings = ()
    findings: Sequence[str] = ()


class Job:
    def __init__(self, client: Client, task: str, form: str, options: dict[str, Any]) -> None:
        self._name, self._form = task, form
        self._task = Task(client, task == "align", options | {"alignment": form != "text"})
        self.model = self._task.model
        if form == "pharaoh" and not self.model.has_attention:
            raise SearchlightError(f"{self.model.id} has no attention, so it cannot align; choose a --model")

    @property
    def settings(self) -> dict[str, Any]:
        """All that decides the output."""
        settings = (
            {"task": self._name, "output": self._form} | self._task.options | identity(self._task.trial)
        )
        if "glossary" in settings:
            settings["glossary"] = hashlib.sha256(json.dumps(settings["glossary"]).encode()).hexdigest()[:16]
        return settings

    def run(self, lines: list[Line]) -> list[Outcome]:
        results = iter(self._task.send([(line.text, line.target) for line in lines if not line.fault]))
        return [
            Outcome(line, fault=line.fault) if line.fault else self._outcome(line, next(results))
            for line in lines
        ]

    def _outcome(self, line: Line, result: Result | Problem) -> Outcome:
        if isinstance(result, Problem):
            return Outcome(line, fault=result.detail)
        warnings = warnings_of(result)
        if isinstance(result, Aligned) and bool(line.text) != bool(line.target):
            warnings.append(("empty", "one side of the pair is empty, so it has no links"))
        warnings += line.doubts(counts_words=self._form == "pharaoh")
        return Outcome(line, self._format(line, result), warnings=warnings, findings=findings_of(result))

    def _format(self, line: Line, result: Result) -> str:
        if self._form == "jsonl":
            return json_line({"line": line.number, "text": line.text} | result.json)
        if isinstance(result, Aligned):
            return result.alignment.pharaoh
        translation = result.translation.translate(_ONE_LINE)
        return f"{translation} ||| {result.pharaoh}" if self._form == "pharaoh" and line.text else translation


def json_line(record: Json) -> str:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).translate(_ESCAPED_BREAKS)
