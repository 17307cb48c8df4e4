"""Reads a glossary from a CSV or TSV file."""

import csv
import io
import re
import unicodedata
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from .languages import code_of, is_language, served_code
from .saved_text import LINE_END, decode

_SEPARATORS = "\t;,"  # spreadsheets write semicolons where the comma is the decimal mark
_SOURCE_HEADING = re.compile(r"source([ _-]?(term|text))?|src|term", re.IGNORECASE)
_TARGET_HEADING = re.compile(r"target([ _-]?(term|text))?|tgt|trg|translation", re.IGNORECASE)
_ROWS_ABOVE_HEADINGS = 5  # a title, a date


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_glossary(
    path: str | PathLike[str],
    encoding: str = "utf-8",
    *,
    source_lang: str | None = None,
    target_lang: str | None = None,
) -> dict[str, str]:
    """Each row is a source term and its target term. A row of headings, `source` and `target` or the names
    or codes of languages, may choose among more columns."""
    try:
        text = decode(Path(path).read_bytes(), encoding).replace("\ufeff", "")
        terms = _terms(_rows(unicodedata.normalize("NFC", text)), source_lang, target_lang)
        if not terms:
            raise ValueError("it holds no terms")
    except ValueError as fault:
        raise ValueError(f"{path}: {fault}") from None
    return terms


def _rows(text: str) -> list[_Row]:
    """Those that are not empty. The separator is the one that stands in the most lines."""
    lines = LINE_END.split(re.sub(r'"[^"\r\n]*"', "", text))
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in lines))
    stream = io.StringIO(LINE_END.sub("\n", text))
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            cells = [re.sub(r"[^\S\n]+", " ", cell).strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not re.fullmatch(r"sep=.?", row[0]):
                rows.append(_Row(reader.line_num, cells))
    except csv.Error as fault:
        raise ValueError(f"line {reader.line_num}: {fault}") from None
    return rows


def _terms(rows: list[_Row], source_lang: str | None, target_lang: str | None) -> dict[str, str]:
    headings, columns = None, (0, 1)
    for index, row in enumerate(rows[: _ROWS_ABOVE_HEADINGS + 1]):
        if chosen := _columns(row, source_lang, target_lang):
            headings, columns, rows = row.cells, chosen, rows[index + 1 :]
        if len(row.cells) > 1:
            break
    terms: dict[str, str] = {}
    for line, cells in rows:
        source, target = (cells[column] if column < len(cells) else "" for column in columns)
        is_for_others = not (source and target) and headings and sum(map(is_language, headings)) > 2
        if cells == headings or is_for_others:
            continue
        if not (source and target) or len(cells) > len(headings or columns) or "\n" in source + target:
            found = ", ".join(repr(cell[:40]) for cell in cells)
            advice = "; head the columns `source` and `target`, or quote the term" * (len(cells) > 2)
            raise ValueError(f"line {line}: expected a source term and a target term, found {found}{advice}")
        if terms.setdefault(source, target) != target:
            raise ValueError(f"line {line}: {source!r} is given as both {terms[source]!r} and {target!r}")
    return terms


def _columns(row: _Row, source_lang: str | None, target_lang: str | None) -> tuple[int, int] | None:
    """Those of the source and the target, if the row holds headings."""
    sources, targets = (
        [column for column, cell in enumerate(row.cells) if heading.fullmatch(cell)]
        for heading in (_SOURCE_HEADING, _TARGET_HEADING)
    )
    if sources and targets:
        return sources[0], targets[0]
    languages = {served_code(code_of(cell)): n for n, cell in enumerate(row.cells) if is_language(cell)}
    if len(languages) < 2:
        return None
    wanted = [served_code(code) if code and code != "auto" else None for code in (source_lang, target_lang)]
    if absent := [code for code in wanted if code and code not in languages]:
        raise ValueError(
            f"line {row.line}: no column is headed {absent[0]}; if these are terms, add `source,target`"
        )
    others = [column for code, column in languages.items() if code not in wanted]
    if None in wanted and len(others) != wanted.count(None):
        raise ValueError(f"line {row.line}: it has several languages, so name the source and the target")
    source, target = (languages[code] if code else others.pop(0) for code in wanted)
    return source, target
