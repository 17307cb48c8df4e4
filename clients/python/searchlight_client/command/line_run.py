"""Translates or aligns line for line: joins lines, batches, a job, the output and the report."""

import argparse
import os
import stat
from typing import TextIO

from ..batching import in_order
from ..client import Client
from .arguments import request_options, wants_bar
from .batches import make_batches
from .jobs import Job
from .lines import open_input, read_lines
from .output import Output, Progress
from .places import refuse_to_overwrite
from .report import Report, say


def run_lines(client: Client, arguments: argparse.Namespace) -> bool:
    """Whether every line succeeded."""
    file = open_input(arguments.input, arguments.encoding or "utf-8")  # never closed: a thread may wait on it
    refuse_to_overwrite([os.fstat(file.fileno())], [arguments.output])
    job = Job(client, arguments.task, arguments.format or "text", request_options(arguments))
    longest = job.model.limits["body_bytes"]
    show_bar = wants_bar(arguments)
    total = _count_lines(file, longest) if show_bar else None
    lines = read_lines(file, arguments.separator, longest)
    output = Output(
        arguments.output, job.settings | {"separator": arguments.separator}, arguments.resume, lines
    )
    size = arguments.batch_size or (1 if file.isatty() else None)
    batches = make_batches(lines, lambda line: line.raw, size, job.model.limits)
    report = Report(show_bar, total, output.progress.lines)
    try:
        for outcomes in in_order(job.run, batches, arguments.concurrency):
            output.write(outcomes)
            for outcome in outcomes:
                if outcome.fault:
                    report.fail(f"line {outcome.line.number}", outcome.fault)
                report.note(f"line {outcome.line.number}", outcome.warnings, outcome.findings)
            report.advance(len(outcomes))
    except BaseException:
        if output.can_resume:
            say(f"stopped after {output.progress.lines} lines; add --resume to go on")
        raise
    finally:
        report.close()
        _name_failures(output.progress)
    output.finish()
    return not output.progress.failures


def _name_failures(progress: Progress) -> None:
    if progress.failures:
        named = ", ".join(map(str, progress.first_failures))
        more = ", ..." if progress.failures > len(progress.first_failures) else ""
        say(f"{progress.failures} of {progress.lines} lines failed and were left empty: {named}{more}")


def _count_lines(file: TextIO, longest: int) -> int | None:
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        return None
    start = file.tell()
    count = sum(1 for _ in read_lines(file, None, longest))
    file.seek(start)
    return count
