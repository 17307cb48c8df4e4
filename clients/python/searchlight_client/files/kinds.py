"""The table of the kinds of file."""

import importlib
from pathlib import Path
from typing import NamedTuple, cast

from ..saved_text import decode
from .document import Document


class Kind(NamedTuple):
    extensions: tuple[str, ...]
    reader: str  # module.Class; named, so that a run imports only the libraries that it needs


KINDS = {
    "lines": Kind((".txt",), "pages.Lines"),
    "markdown": Kind((".md", ".markdown", ".mdown", ".mkd", ".mdx"), "pages.Markdown"),
    "html": Kind((".html", ".htm", ".xhtml"), "pages.Html"),
    "po": Kind((".po", ".pot"), "po.Catalogue"),
    "xliff": Kind((".xliff", ".xlf"), "xliff.Xliff"),
    "json": Kind((".json", ".arb"), "json_messages.JsonMessages"),
    "srt": Kind((".srt",), "subtitles.SubRip"),
    "vtt": Kind((".vtt",), "subtitles.WebVtt"),
}


def kind_of(path: Path) -> str | None:
    return next((name for name, kind in KINDS.items() if path.suffix.lower() in kind.extensions), None)


def read_document(kind: str, content: bytes, encoding: str | None) -> Document:
    module, _, name = KINDS[kind].reader.partition(".")
    reader = cast(type[Document], getattr(importlib.import_module(f".{module}", __package__), name))
    return reader(decode(content, encoding or reader.encoding_of(content)))
