"""The entries of a PO file with their lines, so that one can be changed and the rest left as they are."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polib

_STRING_LINE = re.compile(
    r'\s*(?:(msgctxt|msgid|msgid_plural|msgstr|msgstr\[\d\])\s*)?("(?:[^"\\]|\\.)*")\s*'
)
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9A-Fa-f]{1,2})|(.))")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


@dataclass
class Entry:
    parsed: polib.POEntry
    first: int  # the indices of lines: its first comment,
    msgid: int
    msgstr: int = 0
    end: int = 0  # and the one after its last

    @property
    def line(self) -> int:
        return self.msgid + 1

    @property
    def translations(self) -> list[str]:
        forms = self.parsed.msgstr_plural
        return [forms.get(n, "") for n in range(max(forms) + 1)] if forms else [self.parsed.msgstr]


def read_entries(lines: list[str]) -> tuple[Entry | None, list[Entry]]:
    """The header, and the other entries that are not obsolete."""
    places = list(_places(lines))
    view = [_for_polib(line) for line in lines]
    header = next((entry for entry in places if not _has_msgid(view, entry)), None)
    if header:
        header.parsed.msgstr = "".join(map(_unquoted, view[header.msgstr : header.end]))
    # polib would split a string at a form feed too, and take it for a path if a file had that name.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "po")
        path.write_text("\n".join(view), encoding="utf-8")
        try:
            catalogue = polib.pofile(str(path), encoding="utf-8")
        except OSError as fault:
            place = re.search(r"\((line \d+)\)", str(fault))
            raise ValueError(f"{place[1] if place else fault}: it is out of place in a PO entry") from None
    entries = [entry for entry in places if _has_msgid(view, entry)]
    for entry, parsed in zip(
        entries, (one for one in catalogue if one.msgid or one.msgid_plural), strict=True
    ):
        entry.parsed = parsed
    return header, entries


def _places(lines: list[str]) -> Iterator[Entry]:
    entry, first, earlier = None, 0, None
    for index, line in enumerate(lines):
        if not line.strip() or line.lstrip().startswith("#"):
            first = index + 1 if line.lstrip().startswith("#~") else first
            continue
        if not (found := _STRING_LINE.fullmatch(line)):
            raise ValueError(
                f"line {index + 1}: expected a comment, or a keyword and a string in plain quotes"
            )
        keyword = found[1] or earlier or ""
        if found[1] == "msgid":
            yield from _finished(entry)
            entry = Entry(polib.POEntry(), first, index)
        if entry and keyword.startswith("msgstr"):
            entry.msgstr = entry.msgstr or index
            entry.end = first = index + 1
        earlier = keyword
    yield from _finished(entry)


def _finished(entry: Entry | None) -> Iterator[Entry]:
    if entry and not entry.msgstr:
        raise ValueError(f"line {entry.line}: this msgid has no msgstr")
    if entry:
        yield entry


def _has_msgid(view: list[str], entry: Entry) -> bool:
    return any(map(_unquoted, view[entry.msgid : entry.msgstr]))


def _for_polib(line: str) -> str:
    """polib refuses some comments and spacings that gettext takes, and knows only some of C's escapes."""
    if not (found := _STRING_LINE.fullmatch(line)):
        return ""
    return f"{found[1] or ''} {_ESCAPE.sub(_known_escape, found[2])}"


def _known_escape(escape: re.Match[str]) -> str:
    if escape[3]:
        return {"a": "\a", "'": "'", "?": "?"}.get(escape[3], escape[0])
    return polib.escape(chr(int(escape[1], 8) if escape[1] else int(escape[2], 16)))


def _unquoted(line: str) -> str:
    return polib.unescape(line.partition(" ")[2][1:-1])


def flags_of(lines: list[str], entry: Entry) -> set[str]:
    comments = (line.strip() for line in lines[entry.first : entry.msgid])
    return {flag.strip() for line in comments if line.startswith("#,") for flag in line[2:].split(",")}


def written(keyword: str, text: str) -> str:
    """A keyword with its string, which goes on to a new line after each line feed in it."""
    parts = re.findall(r"[^\n]*\n|[^\n]+", text)
    quoted = [f'"{_CONTROL.sub(_octal, polib.escape(part))}"' for part in parts]
    return f"{keyword} " + "\n".join(quoted if len(quoted) == 1 else ['""', *quoted])


def _octal(control: re.Match[str]) -> str:
    return f"\\{ord(control[0]):03o}"
