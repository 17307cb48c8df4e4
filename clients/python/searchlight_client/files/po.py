"""gettext's PO files: fills what is untranslated, and marks it fuzzy."""

import re
from collections.abc import Iterator
from itertools import zip_longest

import polib

from ..languages import served_code
from ..saved_text import SavedText
from .directives import fitted
from .document import Document, Passage, Translator
from .plurals import PluralForms, Wording
from .po_entries import Entry, flags_of, read_entries, written
from .wraps import unwrapped, wrapped_like

_NOT_LANGUAGE = ("translator-credits", "translator_credits", "default:LTR")  # msgids that ask a question


class Catalogue(Document):
    def __init__(self, text: str) -> None:
        self._saved = SavedText.of(text)
        self._header, self._entries = read_entries(self._saved.lines)
        if not (self._header or self._entries):
            raise ValueError("it holds no entries")
        self._fields = self._header.parsed.msgstr if self._header else ""
        self.source_lang = re.sub("^C$", "en", self._field("X-Source-Language")) or None
        self.target_lang = self._field("Language") or None

    @staticmethod
    def encoding_of(content: bytes) -> str:
        declared = polib.detect_encoding(content)
        return "utf-8" if declared.lower() in ("ascii", "us-ascii") else declared

    def pairs(self) -> Iterator[tuple[int, str, str]]:
        forms = PluralForms.declared(self._field("Plural-Forms")) or PluralForms.of("en")
        for entry in self._entries:
            sources = [wording.text for wording in _wordings(entry, forms)]
            for form, translation in enumerate(entry.translations):
                if translation and entry.parsed.msgid not in _NOT_LANGUAGE:
                    yield entry.line, sources[min(form, len(sources) - 1)], translation

    def translated(self, translator: Translator) -> str:
        is_its_language = self._is_in(translator.target_lang)
        forms = self._plural_forms(translator.target_lang, is_its_language)
        gaps = [
            (entry, form, wording)
            for entry in self._entries
            if not all(entry.translations) and entry.parsed.msgid not in _NOT_LANGUAGE
            for form, wording in enumerate(_wordings(entry, forms))
            if not any(entry.translations[form : form + 1])
        ]
        filled: dict[int, dict[int, str | None]] = {}
        for (entry, form, _), text in zip(gaps, self._translations(gaps, translator), strict=True):
            filled.setdefault(entry.line, {})[form] = text
        lines: list[str | None] = list(self._saved.lines)
        for entry in self._entries:
            if entry.line in filled:
                self._fill(lines, entry, filled[entry.line])
        self._write_header(lines, None if is_its_language else translator.target_lang, forms)
        return self._saved.join([line for line in lines if line is not None])

    def _field(self, name: str) -> str:
        found = re.search(rf"^{name}:(.*)", self._fields, re.MULTILINE | re.IGNORECASE)
        return found[1].strip() if found else ""

    def _is_in(self, language: str) -> bool:
        declared = served_code(self.target_lang or "")
        if declared == served_code(language):
            return True
        names_its_source = declared in ("", "LANGUAGE", served_code(self.source_lang or "en"))
        if not names_its_source and any(any(entry.translations) for entry in self._entries):
            raise ValueError(
                f"it holds translations into {self.target_lang}, so it cannot take ones into {language}"
            )
        return False

    def _plural_forms(self, language: str, is_its_language: bool) -> PluralForms | None:
        """A template's declaration may be that of its source language."""
        plurals = [entry for entry in self._entries if entry.parsed.msgid_plural]
        declared = PluralForms.declared(self._field("Plural-Forms"))
        if declared and (is_its_language or any(any(entry.translations) for entry in plurals)):
            return declared
        return PluralForms.of(language) if plurals or self._field("Plural-Forms") else None

    def _translations(
        self, gaps: list[tuple[Entry, int, Wording]], translator: Translator
    ) -> list[str | None]:
        passages = [
            Passage(unwrapped(text), "message", entry.line)
            for entry, _, one in gaps
            for text in (one.counted, one.text)
        ]
        links = any(wording.placeholder for _, _, wording in gaps)
        results, texts = iter(translator.each(passages, links)), []
        for (entry, _, wording), counted, plain in zip(gaps, results, results, strict=True):
            candidates = [wording.uncounted(counted), str(plain or "")]
            texts.append(
                self._first_that_fits(entry, wording.text, list(filter(None, candidates)), translator)
            )
        return texts

    def _first_that_fits(
        self, entry: Entry, source: str, candidates: list[str], translator: Translator
    ) -> str | None:
        for remaining, candidate in zip(reversed(range(len(candidates))), candidates, strict=True):
            try:
                return fitted(source, wrapped_like(source, candidate), flags_of(self._saved.lines, entry))
            except ValueError as fault:
                if not remaining:
                    translator.fail(entry.line, str(fault))
        return None

    def _fill(self, lines: list[str | None], entry: Entry, filled: dict[int, str | None]) -> None:
        texts = [old or "" for old, _ in zip_longest(entry.translations, range(max(filled) + 1))]
        if all(filled.values()):  # gettext takes an entry with an empty form for a translated one
            texts = [filled.get(form) or text for form, text in enumerate(texts)]
            self._mark_fuzzy(lines, entry)
        if not entry.parsed.msgid_plural:
            _replace(lines, entry, written("msgstr", texts[0]))
            return
        while len(texts) > max(filled) + 1 and not texts[-1]:  # a template has two, even for Japanese
            texts.pop()
        _replace(lines, entry, "\n".join(written(f"msgstr[{form}]", text) for form, text in enumerate(texts)))

    def _mark_fuzzy(self, lines: list[str | None], entry: Entry) -> None:
        if "fuzzy" in flags_of(self._saved.lines, entry):
            return
        # Flags come after the comments, and before the previous msgid.
        for index in range(entry.first, entry.msgid + 1):
            line = self._saved.lines[index]
            if line.lstrip().startswith("#,"):
                lines[index] = line.replace("#,", "#, fuzzy,", 1)
                return
            if line.lstrip().startswith(("#|", "msgctxt", "msgid")):
                lines[index] = f"#, fuzzy\n{line}"
                return

    def _write_header(self, lines: list[str | None], language: str | None, forms: PluralForms | None) -> None:
        fields = self._fields
        if not re.search(r"charset=utf-8", self._field("Content-Type"), re.IGNORECASE):
            fields = _with_field(fields, "Content-Type", "text/plain; charset=UTF-8")
        if language:
            fields = _with_field(fields, "Language", language.replace("-", "_"))
        if forms and forms.declaration != self._field("Plural-Forms"):
            fields = _with_field(fields, "Plural-Forms", forms.declaration)
        if not self._header:
            lines.insert(0, f'msgid ""\n{written("msgstr", fields)}\n')
        elif fields != self._fields:
            _replace(lines, self._header, written("msgstr", fields))


def _wordings(entry: Entry, forms: PluralForms | None) -> list[Wording]:
    if forms and entry.parsed.msgid_plural:
        return forms.wordings(entry.parsed.msgid, entry.parsed.msgid_plural)
    return [Wording(entry.parsed.msgid)]


def _replace(lines: list[str | None], entry: Entry, msgstr: str) -> None:
    lines[entry.msgstr : entry.end] = [msgstr, *[None] * (entry.end - entry.msgstr - 1)]


def _with_field(fields: str, name: str, value: str) -> str:
    line = f"{name}: {value}"
    changed, count = re.subn(rf"^{name}:.*", lambda _: line, fields, flags=re.MULTILINE | re.IGNORECASE)
    return changed if count else f"{fields.rstrip()}\n{line}\n".lstrip()
