"""Languages as people and files name them, from CLDR's data."""

from babel import Locale, UnknownLocaleError
from babel.core import get_global, parse_locale


def _names() -> dict[str, str]:
    return {name.casefold(): code for code, name in Locale("en").languages.items()}


def code_of(language: str) -> str:
    """The code for an English name such as "French". Anything else is taken for a code."""
    code = _names().get(language.strip().casefold()) if len(language) > 3 else None
    return code.replace("_", "-") if code else language.strip()


def locale_of(language: str) -> Locale | None:
    """For a code as a file gives it: pt-BR, zh_TW, de_DE.UTF-8."""
    try:
        return Locale.parse(language.strip().replace("-", "_").partition("@")[0])
    except (ValueError, UnknownLocaleError):
        return None


def is_language(text: str) -> bool:
    """Whether it is an English name or a two-letter code, perhaps with a region."""
    code = code_of(text)
    return len(code.replace("_", "-").partition("-")[0]) == 2 and locale_of(code) is not None


def served_code(language: str) -> str:
    """A file's code without its region. A script stays where it is not the language's usual one."""
    if not (locale := locale_of(language)):
        return language
    usual = parse_locale(get_global("likely_subtags").get(locale.language, locale.language))[2]
    script = "Latn" if language.endswith("@latin") else locale.script
    return f"{locale.language}-{script}" if script and script != usual else locale.language


def regional_code(language: str) -> str:
    """With its region too, by which the daemon prefers a model."""
    code, locale = served_code(language), locale_of(language)
    return f"{code}-{locale.territory}" if locale and locale.territory and "-" not in code else code
