"""Settles the languages of a file from the options, what the file declares, and its text."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from ..client import Client
from ..files.document import Document
from ..languages import locale_of, regional_code

_SAMPLE = 4000  # characters


class Directions:
    def __init__(self, client: Client, options: dict[str, Any]) -> None:
        self._client, self._options = client, options

    def options_for(self, document: Document) -> dict[str, Any]:
        declared = {"source_lang": document.source_lang, "target_lang": document.target_lang}
        usable = {name: regional_code(code) for name, code in declared.items() if code and locale_of(code)}
        return ({} if "prompt" in self._options else usable) | self._options

    def source_of(self, options: dict[str, Any], texts: Iterable[str]) -> dict[str, str]:
        """A file is in one language, which its short strings cannot tell one by one."""
        if options.get("source_lang", "auto") != "auto" or "prompt" in options or not self._reads_several:
            return {}
        sample = " ".join(texts)[:_SAMPLE]
        best = self._client.detect(sample)[0] if sample.strip() else None
        return {"source_lang": best.language} if best and best.confidence else {}

    @cached_property
    def _reads_several(self) -> bool:
        sources = {source for model in self._client.models() for source, _ in model.directions}
        return len(sources) > 1 or "*" in sources
