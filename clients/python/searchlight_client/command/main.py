"""Chooses what to run, and turns its end into an exit status."""

import argparse
import os
from pathlib import Path

from ..client import Client
from ..errors import SearchlightError
from ..files.kinds import kind_of
from .arguments import parse_arguments
from .file_run import run_files
from .language_list import list_languages
from .line_run import run_lines
from .report import say
from .review_run import run_review

SOME_FAILED, STOPPED, INTERRUPTED, READER_LEFT = 1, 2, 130, 141


def main() -> int:
    arguments = parse_arguments()
    try:
        return 0 if _run(arguments) else SOME_FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit would fail again
        return READER_LEFT
    except (SearchlightError, OSError, ValueError, LookupError) as error:
        say(str(error))
        return STOPPED


def _run(arguments: argparse.Namespace) -> bool:
    client = Client(arguments.url, retry_for=arguments.retry_for)
    if arguments.task == "languages":
        return list_languages(client, arguments)
    if arguments.task == "review":
        return run_review(client, arguments)
    if arguments.task == "translate" and _is_whole_files(arguments):
        return run_files(client, arguments)
    return run_lines(client, arguments)


def _is_whole_files(arguments: argparse.Namespace) -> bool:
    path = Path(arguments.input)
    return path.is_dir() or (arguments.input_format or kind_of(path) or "lines") != "lines"
