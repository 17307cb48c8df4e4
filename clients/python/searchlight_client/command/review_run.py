"""Scores each pair of a parallel, PO or XLIFF file, and lists the worst first."""

import argparse
import heapq
import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice, zip_longest
from pathlib import Path

from ..batching import in_order
from ..client import Client
from ..errors import Problem, SearchlightError
from ..files.kinds import kind_of, read_document
from ..results import Aligned, WordRisk
from ..views import Json
from .arguments import request_options, wants_bar
from .batches import make_batches
from .directions import Directions
from .jobs import json_line
from .lines import Line, open_input, read_lines
from .places import read_input, refuse_to_overwrite, write_whole
from .report import Report, printable
from .sending import Task

DOUBTFUL = 0.4  # the risk from which a word is named
_LONGEST_LINE = 1 << 22
_LINES_TO_DETECT_FROM = 200


def run_review(client: Client, arguments: argparse.Namespace) -> bool:
    """Whether every pair was scored."""
    inputs = [name for name in (arguments.input, arguments.translations) if name]
    refuse_to_overwrite([os.stat(0 if name == "-" else name) for name in inputs], [arguments.output])
    directions = Directions(client, request_options(arguments))
    lines, options = _read(arguments, directions)
    first = list(islice(lines, _LINES_TO_DETECT_FROM))
    options |= directions.source_of(options, (line.text for line in first))
    task = Task(client, True, options | {"review": True, "alignment": False})
    if not task.model.has_attention:
        raise SearchlightError(f"{task.model.id} has no attention, so it cannot give risks; choose a --model")
    pairs = (line for line in chain(first, lines) if line.text or line.target or line.fault)
    batches = make_batches(
        pairs, lambda line: line.text + line.target, arguments.batch_size, task.model.limits
    )
    report = Report(wants_bar(arguments), None)

    def score(batch: list[Line]) -> list[tuple[float, int, str]]:
        results = iter(task.send([(line.text, line.target) for line in batch if not line.fault]))
        scored = []
        for line in batch:
            result = Problem(400, line.fault) if line.fault else next(results)
            if isinstance(result, Problem):
                report.fail(f"line {line.number}", f"not scored: {result.detail}")
            elif isinstance(result, Aligned):
                scored.append((-result.review.risk, line.number, _written(line, result, arguments.format)))
        report.advance(len(batch))
        return scored

    try:
        rows = chain.from_iterable(in_order(score, batches, arguments.concurrency))
        worst = heapq.nsmallest(arguments.top, rows) if arguments.top else sorted(rows)
    finally:
        report.close()
    write_whole(arguments.output, io.BytesIO("".join(f"{row}\n" for _, _, row in worst).encode()))
    return not report.failures


def _read(arguments: argparse.Namespace, directions: Directions) -> tuple[Iterator[Line], Json]:
    path = Path(arguments.input)
    kind = arguments.input_format or kind_of(path)
    if kind in ("po", "xliff") and not arguments.translations:
        try:
            content = read_input(None if arguments.input == "-" else path)
            document = read_document(kind, content, arguments.encoding)
        except ValueError as fault:
            raise SearchlightError(f"{path}: {fault}") from None
        lines = (Line(number, "", source, target) for number, source, target in document.pairs())
        return lines, directions.options_for(document) | {"format": "message"}

    def lines_of(name: str, separator: str | None) -> Iterator[Line]:
        return read_lines(open_input(name, arguments.encoding or "utf-8"), separator, _LONGEST_LINE)

    options = request_options(arguments)
    if arguments.translations:
        return _side_by_side(lines_of(arguments.input, None), lines_of(arguments.translations, None)), options
    return lines_of(arguments.input, "\t" if path.suffix.lower() == ".tsv" else arguments.separator), options


def _side_by_side(sources: Iterable[Line], targets: Iterable[Line]) -> Iterator[Line]:
    for source, target in zip_longest(sources, targets):
        if source and target:
            yield replace(source, target=target.text, fault=source.fault or target.fault)
        elif (extra := source or target).text:
            raise SearchlightError(f"the two files differ in length: only one has a line {extra.number}")


def _written(line: Line, result: Aligned, form: str) -> str:
    review = result.review
    if form == "jsonl":
        return json_line(
            {"line": line.number, "text": line.text, "target": line.target, "review": review.json}
        )
    reasons = [finding.detail for finding in review.findings]
    reasons += _doubtful("missing", line.text, review.source_words)
    reasons += _doubtful("doubtful", line.target, review.target_words)
    columns = [f"{review.risk:.3f}", str(line.number), line.text, line.target, "; ".join(reasons)]
    return "\t".join(map(printable, columns))


def _doubtful(label: str, text: str, words: list[WordRisk]) -> list[str]:
    runs = [list(run) for is_named, run in groupby(words, lambda word: word.risk >= DOUBTFUL) if is_named]
    phrases = [" ".join(text[run[0].span[0] : run[-1].span[1]].split()) for run in runs]
    return [f"{label}: {' | '.join(phrases)}"] if phrases else []
