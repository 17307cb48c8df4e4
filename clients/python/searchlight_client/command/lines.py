"""Reads the input. Only a line feed ends a line, as for `wc -l`, `paste` and fast_align."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

ASCII_SPACE = " \t\n\r\f\v"
_UNDECODED = re.compile("[\udc80-\udcff]")
_ODD_SPACE = re.compile(r"[^\S\x00-\x7f]")


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    raw: str
    text: str = ""
    target: str = ""
    fault: str | None = None  # why it cannot be sent

    def doubts(self, counts_words: bool) -> Iterator[tuple[str, str]]:
        """Warnings, as (code, detail), where the line may not mean what its writer thought."""
        if counts_words and _ODD_SPACE.search(self.raw):
            yield "space", "a no-break or other non-ASCII space does not part words in Pharaoh's count"
        if any(side[:1] == side[-1:] == '"' and '""' in side[1:-1] for side in (self.text, self.target)):
            yield "quoted", "it looks quoted by a spreadsheet, but its quotation marks were read as text"


def open_input(path: str, encoding: str) -> TextIO:
    # Bytes that do not decode come through as surrogates, and fail only their own line.
    source = 0 if path == "-" else path
    return open(source, encoding=encoding, errors="surrogateescape", newline="\n", closefd=path != "-")


def read_lines(file: TextIO, separator: str | None, longest: int) -> Iterator[Line]:
    """With a `separator`, each line is a pair. No more than `longest` characters are ever held."""
    number = 0
    while raw := file.readline(longest + 1):
        number += 1
        if len(raw) <= longest:
            yield _parse(number, raw, separator)
            continue
        rest = raw
        while rest and not rest.endswith("\n"):
            rest = file.readline(longest)
        yield Line(
            number, raw, fault=f"it is longer than the daemon's limit of {longest} bytes (--max-body-bytes)"
        )


def _parse(number: int, raw: str, separator: str | None) -> Line:
    raw = raw.lstrip("\ufeff").rstrip("\r\n")  # files that were joined keep a mark at each seam
    if _UNDECODED.search(raw):
        return Line(number, raw, fault="it is not in the expected encoding; name the file's with --encoding")
    if "\0" in raw:
        return Line(
            number, raw, fault="it holds a NUL character; if the file is UTF-16, add --encoding utf-16"
        )
    # `paste` leaves a Windows file's mark and carriage return beside the separator.
    parts = [part.lstrip("\ufeff") for part in raw.split(separator)] if separator else [raw]
    if any("\r" in part.strip() for part in parts):
        fault = (
            "it holds a carriage return, which may or may not end a line; change it to a line feed or a space"
        )
        return Line(number, raw, fault=fault)
    if separator is None or not raw.strip():
        return Line(number, raw, raw.strip())
    sides = [side.strip(ASCII_SPACE) for side in parts]
    if len(sides) == 2:
        return Line(number, raw, *sides)
    name = "tab" if separator == "\t" else f"`{separator}`"
    fault = f"expected one {name} between source and target, found {len(sides) - 1}"
    return Line(
        number, raw, fault=fault + ("; for tabs, add --tsv" if len(sides) == 1 and "\t" in raw else "")
    )
