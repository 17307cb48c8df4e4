"""gettext's plural forms: which a language has, and what to translate for each."""

import gettext
import re
from dataclasses import dataclass

from babel.messages.plurals import get_plural

from ..languages import locale_of
from ..results import Translation
from ..views import Span

_COUNTS = range(1000)
_TWO_FORMS = ("nplurals=2; plural=(n != 1);", "nplurals=2; plural=(n > 1);")
_DECLARATION = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+);?\s*")
_COUNT_PLACEHOLDER = re.compile(
    r"%%|%(?:\d+\$|\(\w+\))?'?(?:(?:ll|[lzjh])?[diu]|<PRI[du]\w+>)|%\((?:count|n|num|number)\)s"
    r"|(?<![{$])\{(?:count|n|num|number)\}"
)
_SOLE_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?s|%[1n]|(?<![{$])\{\w*\}")


@dataclass(frozen=True)
class Wording:
    """What to translate for one form. With a real count in it, the model makes the noun agree."""

    text: str
    placeholder: str | None = None
    count: int = 0

    @property
    def counted(self) -> str:
        return self.text.replace(self.placeholder, str(self.count)) if self.placeholder else self.text

    def uncounted(self, result: Translation | None) -> str | None:
        """The translation of `counted` with its placeholder back, if the count can be found there."""
        if not (result and self.placeholder):
            return result.translation if result else None
        text, digits = result.translation, rf"(?<![\w%$.,{{]){self.count}(?![\d$}}]|[.,]\d)"
        spans = [found.span() for found in re.finditer(digits, text, re.ASCII)] or _in_words(result, digits)
        return text[: spans[0][0]] + self.placeholder + text[spans[0][1] :] if len(spans) == 1 else None


def _in_words(result: Translation, digits: str) -> list[Span]:
    """The target's words that are linked to the count and to nothing else, as the "un" of "un message"."""
    count = re.search(digits, result.text, re.ASCII)
    links = [link for one in result.sentences if one.json.get("alignment") for link in one.alignment.links]
    own = {link.target_span for link in links if count and link.source_span == count.span()}
    return list(own - {link.target_span for link in links if count and link.source_span != count.span()})


@dataclass(frozen=True)
class PluralForms:
    declaration: str
    counts: list[list[int]]  # for each form, the small counts that take it

    @staticmethod
    def declared(declaration: str) -> "PluralForms | None":
        if not (found := _DECLARATION.fullmatch(declaration)):
            return None
        try:
            form_of = gettext.c2py(found[2])
            forms = [form_of(count) for count in _COUNTS]
        except (ValueError, ZeroDivisionError):
            return None
        counts = [[count for count in _COUNTS if forms[count] == form] for form in range(int(found[1]))]
        return PluralForms(declaration, counts) if sum(map(len, counts)) == len(_COUNTS) else None

    @staticmethod
    def of(language: str) -> "PluralForms":
        locale = locale_of(language)
        if not locale or not (forms := PluralForms.declared(get_plural(locale).plural_forms)):
            raise ValueError(
                f"the plural forms of {language!r} are unknown; give the file a Plural-Forms header"
            )
        # CLDR gives French and its kin a form for whole millions, which gettext's catalogues do without.
        usual = (PluralForms.declared(declaration) for declaration in _TWO_FORMS)
        return next((two for two in usual if two and two.counts == list(filter(None, forms.counts))), forms)

    def wordings(self, singular: str, plural: str) -> list[Wording]:
        placeholder = _count_placeholder(plural)
        wordings = []
        for counts in self.counts:
            # Russian's form for 1 also serves 21, and Japanese has one form for all.
            if 1 in counts and (
                counts[-1] == 1 or (len(self.counts) > 1 and placeholder and placeholder in singular)
            ):
                text, usable = singular, [1]
            else:
                text, usable = plural, [count for count in counts if count > 1] or counts
            free = (count for count in usable if not re.search(rf"(?<![\d%]){count}(?![\d$])", text))
            count = next(free, None) if placeholder and text.count(placeholder) == 1 else None
            wordings.append(Wording(text) if count is None else Wording(text, placeholder, count))
        return wordings


def _count_placeholder(text: str) -> str | None:
    found = [placeholder for placeholder in _COUNT_PLACEHOLDER.findall(text) if placeholder != "%%"]
    found = found or _SOLE_PLACEHOLDER.findall(text.replace("%%", ""))
    return found[0] if len(found) == 1 else None
