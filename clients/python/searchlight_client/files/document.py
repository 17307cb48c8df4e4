"""What a kind of file offers, and what it may ask of the daemon."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

from ..results import Translation

TextFormat: TypeAlias = Literal["text", "html", "markdown", "xml", "message"]
DEEPEST = 100  # levels of nesting in JSON or XML


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    format: TextFormat
    line: int  # where it starts in its file, from 1


class Translator(Protocol):
    @property
    def target_lang(self) -> str:
        """As the user or the file named it, perhaps with a region."""

    def whole(self, passage: Passage) -> str:
        """Translates a passage that is all of its file, or raises."""

    def each(self, passages: Sequence[Passage], links: bool = False) -> list[Translation | None]:
        """None stands for a passage that failed, which has been reported."""

    def fail(self, line: int, cause: str) -> None:
        """Reports a translation that the file cannot take."""


class Document:
    """Making one reads the text of a file, or raises a ValueError that names the line."""

    source_lang: str | None = None  # as the file declares them
    target_lang: str | None = None

    def __init__(self, text: str) -> None:
        raise NotImplementedError

    @staticmethod
    def encoding_of(content: bytes) -> str:
        return "utf-8"

    def pairs(self) -> Iterator[tuple[int, str, str]]:
        """(line, source, translation) for all that is translated, if it is a file that holds both."""
        raise NotImplementedError

    def translated(self, translator: Translator) -> str:
        raise NotImplementedError
