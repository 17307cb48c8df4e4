"""Translates a file of a known kind, or a folder of them."""

import argparse
import io
import mimetypes
import os
from pathlib import Path
from typing import NamedTuple

from ..batching import in_order
from ..client import Client
from ..errors import Problem, SearchlightError
from ..files.kinds import kind_of, read_document
from .arguments import request_options, wants_bar
from .directions import Directions
from .file_translator import FileTranslator
from .places import files_in, read_input, refuse_to_overwrite, write_whole
from .report import Report, say
from .sending import CAUSED_BY_CONTENT, Task


class File(NamedTuple):
    source: Path | None  # None: standard input or output
    target: Path | None
    kind: str | None  # None: it is copied
    size: int

    @property
    def name(self) -> str:
        return str(self.source or "standard input")


def run_files(client: Client, arguments: argparse.Namespace) -> bool:
    """Whether all of every file was translated. In a folder, a file that fails does not stop the others."""
    is_folder = arguments.input != "-" and Path(arguments.input).is_dir()
    files = _files_of_folder(arguments) if is_folder else [_the_file(arguments)]
    options = request_options(arguments)
    if is_folder and "target_lang" in options:
        Task(client, False, options)  # or a fault in the options would be reported for each file
    directions = Directions(client, options)
    report = Report(wants_bar(arguments), sum(file.size for file in files if file.kind), counts_lines=False)

    def translate(file: File) -> str | Exception:
        translator = FileTranslator(client, directions, arguments, report, file.name, file.size)
        try:
            return translator.translate(
                read_document(file.kind or "", read_input(file.source), arguments.encoding)
            )
        except (ValueError, OSError, Problem) as fault:
            if isinstance(fault, Problem) and fault.status not in CAUSED_BY_CONTENT:
                raise
            return fault
        finally:
            translator.show(1)

    known, written = [file for file in files if file.kind], 0
    try:
        for file, result in zip(known, in_order(translate, known, arguments.concurrency), strict=True):
            if isinstance(result, str):
                write_whole(file.target, io.BytesIO(result.encode()))
                written += 1
            elif is_folder:
                report.fail(file.name, f"not written: {result}")
            else:
                raise SearchlightError(f"{file.name}: {result}")
    finally:
        report.close()
    if not written:
        raise SearchlightError(f"no file in {arguments.input} could be translated")
    if is_folder:
        _copy([file for file in files if not file.kind])
        say(
            f"translated {written} of {len(known)} files, and copied {len(files) - len(known)} of other kinds"
        )
    return not report.failures


def _the_file(arguments: argparse.Namespace) -> File:
    source, target = None if arguments.input == "-" else Path(arguments.input), arguments.output
    if source and target and target.is_dir():
        target /= source.name
    found = os.stat(source or 0)
    refuse_to_overwrite([found], [target])
    return File(source, target, arguments.input_format or kind_of(Path(arguments.input)), found.st_size or 1)


def _files_of_folder(arguments: argparse.Namespace) -> list[File]:
    folder, output = Path(arguments.input), arguments.output
    if not output or (output.exists() and not output.is_dir()):
        raise SearchlightError(f"{folder} is a folder, so -o must name a folder")
    if output.exists() and output.samefile(folder):
        raise SearchlightError(f"{output} is the same folder as the input; choose another -o")
    found = {path: path.stat() for path in files_in(folder)}
    is_inside = output.resolve().is_relative_to(folder.resolve())
    files = [
        File(path, output / path.relative_to(folder), _kind_in_folder(path, arguments), status.st_size)
        for path, status in found.items()
        if not (is_inside and path.parent.resolve().is_relative_to(output.resolve()))
    ]
    refuse_to_overwrite(found.values(), (file.target for file in files))
    if not any(file.kind for file in files):
        raise SearchlightError(f"{folder} holds no file of a known kind; name theirs with --input-format")
    return files


def _kind_in_folder(path: Path, arguments: argparse.Namespace) -> str | None:
    """--input-format never makes text of pictures, scripts or style sheets."""
    if not arguments.input_format:
        return kind_of(path)
    may_be_text = kind_of(path) or mimetypes.guess_type(path.name)[0] in (None, "text/plain")
    return arguments.input_format if may_be_text else None


def _copy(files: list[File]) -> None:
    for file in files:
        with open(file.name, "rb") as content:
            write_whole(file.target, content)
