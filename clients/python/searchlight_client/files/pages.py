"""Markdown and HTML, which the daemon reads whole, and plain lines."""

import re

from ..saved_text import SavedText
from .document import Document, Passage, TextFormat, Translator
from .xml_places import declared_as_utf8

_META_CHARSET = re.compile(r"""(<meta\b[^<>]*?\bcharset\s*=\s*["']?)(?!utf-?8\b)[\w:.-]+""", re.IGNORECASE)


class Markdown(Document):
    _format: TextFormat = "markdown"

    def __init__(self, text: str) -> None:
        self._body = text.lstrip("\ufeff")
        self._mark = "\ufeff" * (self._body != text)

    def translated(self, translator: Translator) -> str:
        return self._mark + translator.whole(Passage(self._body, self._format, 1))


class Html(Markdown):
    _format = "html"

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._body = _META_CHARSET.sub(r"\1utf-8", declared_as_utf8(self._body), count=1)


class Lines(Document):
    def __init__(self, text: str) -> None:
        self._saved = SavedText.of(text)

    def translated(self, translator: Translator) -> str:
        lines = self._saved.lines
        results = translator.each([Passage(line, "text", number) for number, line in enumerate(lines, 1)])
        return self._saved.join([str(result or line) for line, result in zip(lines, results, strict=True)])
