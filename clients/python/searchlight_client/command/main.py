"""Joins the parts: lines, batches, a job, the output and the report."""

import argparse
import os
import stat
import sys
from typing import TextIO

from ..client import Client
from ..errors import SearchlightError
from .arguments import parse_arguments, request_options
from .batches import in_order, make_batches
from .jobs import Job
from .lines import open_input, read_lines
from .output import Output
from .report import Report, say

BATCH_SIZE = 64
SOME_FAILED, STOPPED, INTERRUPTED, READER_LEFT = 1, 2, 130, 141


def main() -> int:
    arguments = parse_arguments()
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit would fail again
        return READER_LEFT
    except (SearchlightError, OSError, ValueError, LookupError) as error:
        say(str(error))
        return STOPPED


def _run(arguments: argparse.Namespace) -> int:
    file = open_input(arguments.input, arguments.encoding)  # never closed: a thread may be waiting on it
    _refuse_to_overwrite(file, arguments)
    client = Client(arguments.url, retry_for=arguments.retry_for)
    job = Job(client, arguments.task, arguments.format, request_options(arguments))
    longest = job.model.limits["body_bytes"]
    show_bar = _wants_bar(file, arguments)
    total = _count_lines(file, longest) if show_bar else None
    lines = read_lines(file, arguments.separator, longest)
    output = Output(
        arguments.output, job.settings | {"separator": arguments.separator}, arguments.resume, lines
    )
    batches = make_batches(
        lines, arguments.batch_size or (1 if file.isatty() else BATCH_SIZE), job.model.limits
    )
    report = Report(show_bar, output.progress.lines, total)
    try:
        for outcomes in in_order(job.run, batches, arguments.concurrency):
            output.write(outcomes)
            report.add(outcomes)
    except BaseException:
        if output.can_resume:
            say(f"stopped after {output.progress.lines} lines; add --resume to go on")
        raise
    finally:
        report.close(output.progress)
    output.finish()
    return SOME_FAILED if output.progress.failures else 0


def _refuse_to_overwrite(file: TextIO, arguments: argparse.Namespace) -> None:
    if arguments.output and not arguments.output.exists():
        return
    source, target = os.fstat(file.fileno()), os.stat(arguments.output or 1)
    if stat.S_ISREG(source.st_mode) and os.path.samestat(source, target):
        raise SearchlightError("the output is the same file as the input")


def _wants_bar(file: TextIO, arguments: argparse.Namespace) -> bool:
    if arguments.progress is not None:
        return bool(arguments.progress)
    shares_terminal = file.isatty() or (not arguments.output and sys.stdout.isatty())
    return sys.stderr.isatty() and not shares_terminal


def _count_lines(file: TextIO, longest: int) -> int | None:
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        return None
    start = file.tell()
    count = sum(1 for _ in read_lines(file, None, longest))
    file.seek(start)
    return count
