"""XLIFF 1.2 and 2: fills the targets that are untranslated, and marks them for review."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.sax.saxutils import escape

from ..languages import served_code
from ..results import Translation
from ..saved_text import SavedText
from .document import Document, Passage, Translator
from .plurals import PluralForms, Wording
from .xliff_text import Content, content_of
from .xml_places import Change, Element, changed, declared_as_utf8, read_root, written_attributes

_UNTRANSLATED = ("new", "needs-translation", "initial")
_MARK_ON_TARGET: dict[str, str | None] = {
    "state": "needs-review-translation",
    "state-qualifier": "mt-suggestion",
}
_MARK_ON_SEGMENT: dict[str, str | None] = {"state": "translated", "subState": "searchlight:needs-review"}


@dataclass(frozen=True)
class Unit:
    """A <trans-unit>, or a <segment> of XLIFF 2."""

    element: Element
    source: Element
    keeps_spaces: bool
    plural_group: Element | None
    wording: Wording | None = None  # in place of the source, for a plural form
    added_form: int | None = None  # the file lacks this form, so it is written after `element`

    @property
    def target(self) -> Element | None:
        return self.element.child("target")

    @property
    def is_untranslated(self) -> bool:
        """Some tools start each target as a copy of its source."""
        if not (self.target and self.target.has_text):
            return True
        state = self.target.attributes.get("state") or self.element.attributes.get("state")
        return state in _UNTRANSLATED and self.target.inner.strip() == self.source.inner.strip()

    @property
    def parts(self) -> list[Element]:
        return [mark for mark in self.source.walk() if mark.attributes.get("mtype") == "seg"] or [self.source]

    def contents(self) -> list[Content]:
        if self.wording:
            texts = (self.wording.counted, self.wording.text)
            return [
                Content(Passage(text, "message", self.source.line), escape(text), escape) for text in texts
            ]
        return [content_of(part, self.keeps_spaces) for part in self.parts]

    def markup_of(self, translations: list[Translation]) -> str:
        if self.wording:
            return escape(self.wording.uncounted(translations[0]) or str(translations[1]))
        changes = [
            Change(part.inner_start, part.inner_end, content.markup_of(str(translation)))
            for part, content, translation in zip(self.parts, self.contents(), translations, strict=True)
        ]
        return changed(self.source.content, changes, self.source.inner_start, self.source.inner_end)


class Xliff(Document):
    def __init__(self, text: str) -> None:
        self._saved = SavedText.of(text)
        self._root = read_root(declared_as_utf8("\n".join(self._saved.lines)))
        if self._root.name != "xliff":
            raise ValueError(f"line {self._root.line}: the root element is <{self._root.tag}>, not <xliff>")
        self._is_version_2 = self._root.attributes.get("version", "").startswith("2")
        files = [child for child in self._root.children if child.name == "file"]
        self._declaring = [self._root] if self._is_version_2 else files
        names = ("srcLang", "trgLang") if self._is_version_2 else ("source-language", "target-language")
        self.source_lang, self.target_lang = map(self._declared, names)
        self._target_attribute = names[1]
        self._units = list(_units(self._root))

    def pairs(self) -> Iterator[tuple[int, str, str]]:
        for unit in self._units:
            if unit.target and not unit.is_untranslated:
                yield unit.source.line, unit.source.text, unit.target.text

    def translated(self, translator: Translator) -> str:
        changes = self._declare_target(translator.target_lang)
        units = [
            unit for unit in self._with_plural_forms(translator) if unit.added_form or unit.is_untranslated
        ]
        passages = [[content.passage for content in unit.contents()] for unit in units]
        links = any(unit.wording for unit in units)
        results = iter(translator.each([passage for own in passages for passage in own], links))
        for unit, own in zip(units, passages, strict=True):
            translations = [next(results) for _ in own]
            try:
                if all(translations):
                    changes += self._fill(unit, unit.markup_of(list(filter(None, translations))))
            except ValueError:
                translator.fail(
                    unit.source.line, "the inline tags of the translation are not properly nested"
                )
        return self._saved.join([changed(self._root.content, changes)])

    def _declared(self, attribute: str) -> str | None:
        languages = [found for element in self._declaring if (found := element.attributes.get(attribute))]
        if len(set(map(served_code, languages))) > 1:
            raise ValueError(f"its <file> elements differ in {attribute}; save each as a file of its own")
        return languages[0] if languages else None

    def _declare_target(self, language: str) -> list[Change]:
        is_other = served_code(self.target_lang or language) != served_code(language)
        if is_other and not all(unit.is_untranslated for unit in self._units):
            raise ValueError(
                f"it holds translations into {self.target_lang}, so it cannot take ones into {language}"
            )
        return [
            Change(element.start, element.inner_start, element.start_tag({self._target_attribute: language}))
            for element in self._declaring
            if element.children and (is_other or not element.attributes.get(self._target_attribute))
        ]

    def _with_plural_forms(self, translator: Translator) -> Iterator[Unit]:
        """A group that came from gettext has a unit for each form, but starts with the two of its source."""
        groups: dict[Element, list[Unit]] = {}
        for unit in self._units:
            groups.setdefault(unit.plural_group or unit.element, []).append(unit)
        forms = None
        for units in groups.values():
            if len(units) < 2 or any(unit.source.children for unit in units):
                yield from units
                continue
            forms = forms or PluralForms.of(translator.target_lang)
            wordings = forms.wordings(units[0].source.text, units[1].source.text)
            for form, wording in enumerate(wordings):
                added = form if form >= len(units) else None
                yield replace(units[min(form, len(units) - 1)], wording=wording, added_form=added)

    def _fill(self, unit: Unit, markup: str) -> list[Change]:
        element, source, target = unit.element, unit.source, unit.target
        mark = {} if self._is_version_2 else _MARK_ON_TARGET
        if target:
            change = Change(target.start, target.end, f"{target.start_tag(mark)}{markup}</{target.tag}>")
        else:
            tag = source.tag.removesuffix(source.name) + "target"
            attributes = written_attributes({"xml:space": source.attributes.get("xml:space")} | mark)
            change = Change(source.end, source.end, f"{_indent(source)}<{tag}{attributes}>{markup}</{tag}>")
        if unit.added_form:
            named = re.sub(r"(\[\d+\])?$", f"[{unit.added_form}]", element.attributes.get("id", ""), count=1)
            rest = changed(element.content, [change], element.inner_start, element.end)
            return [
                Change(element.end, element.end, _indent(element) + element.start_tag({"id": named}) + rest)
            ]
        if self._is_version_2:
            return [Change(element.start, element.inner_start, element.start_tag(_MARK_ON_SEGMENT)), change]
        return [change]


def _units(
    element: Element, wanted: bool = True, keeps_spaces: bool = False, plural_group: Element | None = None
) -> Iterator[Unit]:
    """`translate` and `xml:space` hold for all that is inside, unless it says otherwise."""
    wanted = element.attributes.get("translate", "yes" if wanted else "no") != "no"
    keeps_spaces = _keeps_spaces(element, keeps_spaces)
    if element.name not in ("trans-unit", "segment"):
        group = element if element.attributes.get("restype") == "x-gettext-plurals" else None
        for child in element.children:
            yield from _units(child, wanted, keeps_spaces, group)
    elif not (source := element.child("seg-source") or element.child("source")):
        raise ValueError(f"line {element.line}: this <{element.tag}> has no <source>")
    elif wanted and source.has_text:
        yield Unit(element, source, _keeps_spaces(source, keeps_spaces), plural_group)


def _keeps_spaces(element: Element, inherited: bool) -> bool:
    return element.attributes.get("xml:space", "preserve" if inherited else "default") == "preserve"


def _indent(element: Element) -> str:
    """What puts a sibling on a line of its own, if the element stands on one."""
    before = element.content[max(element.start - 400, 0) : element.start]
    return found[0].decode() if (found := re.search(rb"\n[ \t]*\Z", before)) else ""
