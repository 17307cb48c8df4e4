"""The daemon, as one file sees it."""

import argparse
import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from ..batching import in_order
from ..client import Client
from ..errors import Problem
from ..files.document import Document, Passage
from ..languages import served_code
from ..results import Translation
from ..saved_text import LINE_END
from .batches import make_batches
from .directions import Directions
from .report import Report
from .sending import Task, findings_of, warnings_of


class FileTranslator:
    """It moves the bar by up to `size`."""

    def __init__(
        self,
        client: Client,
        directions: Directions,
        arguments: argparse.Namespace,
        report: Report,
        name: str,
        size: int,
    ) -> None:
        self._client, self._directions, self._arguments = client, directions, arguments
        self._report, self._name, self._size = report, name, size
        self._options: dict[str, Any] = {}
        self._declared_target: str | None = None
        self._shown = 0

    def translate(self, document: Document) -> str:
        self._options = self._directions.options_for(document) | {"alignment": False}
        self._declared_target = document.target_lang
        return document.translated(self)

    def show(self, share: float) -> None:
        shown = max(round(share * self._size), self._shown)
        self._report.advance(shown - self._shown)
        self._shown = shown

    @property
    def target_lang(self) -> str:
        language = (
            self._options.get("target_lang") or Task(self._client, False, self._options).trial.target_lang
        )
        if not language:
            raise ValueError("name the language to translate it into with --target-lang")
        declared = self._declared_target
        return declared if declared and served_code(declared) == served_code(language) else language

    def whole(self, passage: Passage) -> str:
        line_starts = [0, *(end.end() for end in re.finditer(LINE_END, passage.text))]
        for event in self._client.stream_translate(passage.text, format=passage.format, **self._options):
            if isinstance(event, Translation):
                return event.translation
            start, end = event.source.span
            self._report.note(
                self._place(bisect_right(line_starts, start)), warnings_of(event), findings_of(event)
            )
            self.show(end / len(passage.text))
        raise AssertionError("a stream ends with its translation, or raises")

    def each(self, passages: Sequence[Passage], links: bool = False) -> list[Translation | None]:
        distinct = {(passage.format, passage.text): passage for passage in reversed(passages)}
        sendable = [passage for passage in reversed(distinct.values()) if self._can_send(passage)]
        options = self._options | self._directions.source_of(self._options, (one.text for one in sendable))
        task = Task(self._client, False, options | ({"alignment": True, "matrix": False} if links else {}))
        batches = [
            batch
            for form in sorted({passage.format for passage in sendable})
            for batch in make_batches(
                (passage for passage in sendable if passage.format == form),
                lambda passage: passage.text,
                self._arguments.batch_size,
                task.model.limits,
            )
        ]
        replies = in_order(
            lambda batch: task.send([(passage.text, "") for passage in batch], format=batch[0].format),
            batches,
            self._arguments.concurrency,
        )
        done: dict[tuple[str, str], Translation] = {}
        for count, (batch, results) in enumerate(zip(batches, replies, strict=True), 1):
            for passage, result in zip(batch, results, strict=True):
                if isinstance(result, Problem):
                    self.fail(passage.line, result.detail)
                elif isinstance(result, Translation):
                    done[passage.format, passage.text] = result
                    self._report.note(self._place(passage.line), warnings_of(result), findings_of(result))
            self.show(count / len(batches))
        return [done.get((passage.format, passage.text)) for passage in passages]

    def fail(self, line: int, cause: str) -> None:
        self._report.fail(self._place(line), f"left untranslated: {cause}")

    def _can_send(self, passage: Passage) -> bool:
        if found := re.search("[\0\ud800-\udfff]", passage.text):  # an escape in the file can make these
            self.fail(passage.line, f"it holds U+{ord(found[0]):04X}, which is no text")
        return not found

    def _place(self, line: int) -> str:
        return f"{self._name}: line {line}"
