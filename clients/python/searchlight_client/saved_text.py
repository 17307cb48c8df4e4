"""The bytes of a file as text, and the habits of the program that saved it."""

import re
from dataclasses import dataclass

LINE_END = re.compile(r"\r+\n|\r|\n")


def decode(content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as fault:
        line = content.count(b"\n", 0, fault.start) + 1
        advice = "save it as UTF-8, or name its encoding, such as cp1252 or utf-16"
        raise ValueError(f"line {line}: it is not in {encoding}; {advice}") from None
    if "\0" in text:
        raise ValueError(
            "it holds a NUL character; if it is in utf-16, name that encoding or save it as UTF-8"
        )
    return text


@dataclass(frozen=True)
class SavedText:
    """`lines` have no ends. Joining others gives them the file's byte order mark and its kind of line end."""

    lines: list[str]
    mark: str
    line_end: str

    @staticmethod
    def of(text: str) -> "SavedText":
        body, first_end = text.lstrip("\ufeff"), LINE_END.search(text)
        return SavedText(
            LINE_END.split(body), "\ufeff" * (body != text), first_end[0][-2:] if first_end else "\n"
        )

    def join(self, lines: list[str]) -> str:
        return self.mark + "\n".join(lines).replace("\n", self.line_end)
