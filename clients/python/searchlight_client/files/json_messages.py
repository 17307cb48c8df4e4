"""Message files in JSON: flat or nested, or as browser extensions, FormatJS and Flutter have them."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from ..saved_text import SavedText
from .document import DEEPEST, Document, Passage, Translator

Path: TypeAlias = tuple[str, ...]
_TOKEN = re.compile(r'("[^"\\\n]*(?:\\.[^"\\\n]*)*")(\s*:)?|[][{}\n]|"[^\n]*')
# Where each message is an object: the key of its text, and the keys of the notes beside it.
_RECORDS = {
    "message": {"description", "placeholders"},
    "defaultMessage": {"description", "id", "file", "start", "end", "line", "col"},
}


class JsonMessages(Document):
    def __init__(self, text: str) -> None:
        self._saved = SavedText.of(text)
        self._text = "\n".join(self._saved.lines)
        strings = list(_strings(self._text))
        try:
            tree = json.loads(self._text)
        except json.JSONDecodeError as fault:
            raise ValueError(
                f"line {fault.lineno}, column {fault.colno}: it is not JSON: {fault.msg}"
            ) from None
        text_key = _key_of_texts(tree)
        self._places = [
            (token, line)
            for token, line, path in strings
            if not any(key.startswith(('"@', '"$schema"')) for key in path[:1])
            and (not text_key or path[1:] == (f'"{text_key}"',))
        ]
        self._locale = next((token for token, _, path in strings if path == ('"@@locale"',)), None)
        self.source_lang = json.loads(self._locale[1]) if self._locale else None

    def translated(self, translator: Translator) -> str:
        passages = [Passage(json.loads(token[1]), "message", line) for token, line in self._places]
        results = zip(self._places, passages, translator.each(passages), strict=True)
        texts = {
            token.span(1): str(result)
            for (token, _), passage, result in results
            if result and str(result) != passage.text
        }
        if self._locale:
            texts[self._locale.span(1)] = translator.target_lang.replace("-", "_")
        escapes_all = self._text.isascii() and re.search(r"\\u(?!00[0-7])", self._text) is not None
        parts, done = [], 0
        for (start, end), text in sorted(texts.items()):
            parts += [self._text[done:start], json.dumps(text, ensure_ascii=escapes_all)]
            done = end
        return self._saved.join(["".join(parts) + self._text[done:]])


def _strings(text: str) -> Iterator[tuple[re.Match[str], int, Path]]:
    """Each string that is no key, with its line and the keys that lead to it, still in their quotes."""
    keys: list[str] = []
    line = 1
    for token in _TOKEN.finditer(text):
        if token[2]:
            keys[-1:] = [token[1]]
        elif token[1]:
            yield token, line, tuple(keys)
        elif token[0] in "[{":
            keys.append("")
        elif token[0] in "]}":
            del keys[-1:]
        if len(keys) > DEEPEST:
            raise ValueError(f"line {line}: it is nested more than {DEEPEST} deep")
        line += token[0].count("\n")


def _key_of_texts(tree: Any) -> str | None:
    if isinstance(tree, dict):
        tree = [record for name, record in tree.items() if not name.startswith(("@", "$schema"))]
    if not isinstance(tree, list) or not all(isinstance(record, dict) for record in tree):
        return None
    for key, notes in _RECORDS.items():
        if all(isinstance(record.get(key), str) and record.keys() <= {key, *notes} for record in tree):
            return key
    return None
