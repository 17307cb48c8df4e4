"""Sends a batch of lines, and turns each reply into a line of output."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..client import Client
from ..errors import Problem, SearchlightError
from ..protocol import PASSING_STATUSES
from ..results import Aligned, Reply, Translation
from .lines import Line

Result: TypeAlias = Translation | Aligned

# What a line's own content can cause. Any other status says nothing of the line, and stops the run.
_CAUSED_BY_CONTENT = (400, 413, 500, 504)
_ONE_LINE = str.maketrans("\r\n", "  ")
_ESCAPED_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@dataclass(frozen=True, slots=True)
class Outcome:
    line: Line
    output: str = ""
    fault: str | None = None
    warnings: Sequence[tuple[str, str]] = ()  # (code, detail)


class Job:
    """One task with its options. Making one tries the options on an empty text, and fixes the model."""

    def __init__(self, client: Client, task: str, form: str, options: dict[str, Any]) -> None:
        self._client, self._task, self._form = client, task, form
        self._options: dict[str, Any] = options | {"alignment": form != "text"}
        trial = self._send_one(Line(0, ""))
        self._options["model"] = trial.model
        self._identity = _identity(trial)
        self.model = next(model for model in client.models() if model.id == trial.model)
        if form == "pharaoh" and not self.model.has_attention:
            raise SearchlightError(f"{trial.model} has no attention, so it cannot align; choose a --model")

    @property
    def settings(self) -> dict[str, Any]:
        """All that decides the output."""
        return {"task": self._task, "output": self._form} | self._options | self._identity

    def run(self, lines: list[Line]) -> list[Outcome]:
        results = iter(self._send([line for line in lines if not line.fault]))
        return [
            Outcome(line, fault=line.fault) if line.fault else self._outcome(line, next(results))
            for line in lines
        ]

    def _send(self, lines: list[Line]) -> list[Result | Problem]:
        """A batch that is refused as a whole is halved, until only the lines to blame fail."""
        if len(lines) <= 1:
            return [self._send_alone(line) for line in lines]
        try:
            results = self._send_many(lines)
        except Problem as problem:
            if problem.status not in _CAUSED_BY_CONTENT:
                raise
            return self._send(lines[: len(lines) // 2]) + self._send(lines[len(lines) // 2 :])
        return [
            self._send_alone(line) if _may_pass_alone(result) else result
            for line, result in zip(lines, results, strict=True)
        ]

    def _send_alone(self, line: Line) -> Result | Problem:
        try:
            return self._send_one(line)
        except Problem as problem:
            if problem.status not in _CAUSED_BY_CONTENT:
                raise
            return problem

    def _send_one(self, line: Line) -> Result:
        if self._task == "align":
            return self._client.align(line.text, line.target, **self._options)
        return self._client.translate(line.text, **self._options)

    def _send_many(self, lines: list[Line]) -> Sequence[Result | Problem]:
        if self._task == "align":
            return self._client.align_many([(line.text, line.target) for line in lines], **self._options)
        return self._client.translate_many([line.text for line in lines], **self._options)

    def _outcome(self, line: Line, result: Result | Problem) -> Outcome:
        if isinstance(result, Problem):
            return Outcome(line, fault=result.detail)
        if _identity(result) != self._identity:
            raise SearchlightError(f"the daemon now serves another revision or precision of {result.model}")
        warnings = [(warning.code, warning.detail) for warning in result.warnings]
        if isinstance(result, Translation) and any(part.finish == "length" for part in result.sentences):
            warnings.append(("length", "the translation was cut at the limit on tokens (--max-tokens)"))
        if isinstance(result, Aligned) and bool(line.text) != bool(line.target):
            warnings.append(("empty", "one side of the pair is empty, so it has no links"))
        warnings += line.doubts(counts_words=self._form == "pharaoh")
        return Outcome(line, self._format(line, result), warnings=warnings)

    def _format(self, line: Line, result: Result) -> str:
        if self._form == "jsonl":
            record = {"line": line.number, "text": line.text} | result.json
            return json.dumps(record, ensure_ascii=False, separators=(",", ":")).translate(_ESCAPED_BREAKS)
        if isinstance(result, Aligned):
            return result.alignment.pharaoh
        translation = result.translation.translate(_ONE_LINE)
        return f"{translation} ||| {result.pharaoh}" if self._form == "pharaoh" and line.text else translation


def _identity(reply: Reply) -> dict[str, str]:
    return {"model": reply.model, "revision": reply.revision, "precision": reply.precision}


def _may_pass_alone(result: Result | Problem) -> bool:
    return isinstance(result, Problem) and result.status in (*PASSING_STATUSES, 504)
