"""What `msgfmt --check` demands of a translation, by the entry's format flag."""

import re
from collections.abc import Collection

_PRINTF = re.compile(
    r"%(?:\d+\$|\([^)]*\))?[-+ #0'I]*(?:\*(?:\d+\$)?|\d+)?(?:\.(?:\*(?:\d+\$)?|\d*))?"
    r"(?:<\w+>|(?:hh|ll|[hlLqjzZt])?[A-Za-z@%])|%"
)
_BRACES = re.compile(r"\{\{|\}\}|\{[^{}]*\}|[{}]")
_SYNTAXES = {
    _PRINTF: "c objc python php perl awk javascript java-printf lua ruby tcl boost gcc-internal elisp go",
    _BRACES: "python-brace perl-brace java csharp rust c++",
    re.compile(r"%L?(?:\d\d?|n)"): "qt qt-plural kde kde-kuit",
    re.compile(r"\$(?:\{\w+\}|\w+)?"): "sh",
}
_MAY_NUMBER = {"c", "objc", "php", "perl", "awk", "javascript", "java-printf", "tcl", "boost"}
_TAKES_NO_TURN = re.compile(r"%(?:\d+\$|\(|L?\d+$|[%mn]?$)|\{\w|[{}]$|\{\{|\}\}|\$")


def fitted(source: str, translation: str, flags: Collection[str]) -> str:
    """The translation as the program can use it. Raises a ValueError if a directive was lost or made up."""
    languages = {flag.removesuffix("-format") for flag in flags if flag.endswith("-format")}
    for pattern, names in _SYNTAXES.items():
        if languages & set(names.split()):
            translation = _with_directives_of(source, translation, pattern, bool(languages & _MAY_NUMBER))
    if "java" in languages and translation != source and "'" not in source.replace("''", ""):
        translation = re.sub("'+", "''", translation)  # a lone one would start a quotation
    lead, trail = source[: -len(source.lstrip("\n"))], source[len(source.rstrip("\n")) :]
    return lead + translation.strip("\n") + trail if source.strip("\n") else source


def _with_directives_of(source: str, translation: str, pattern: re.Pattern[str], may_number: bool) -> str:
    wanted, found = pattern.findall(source), pattern.findall(translation)
    if sorted(wanted) != sorted(found):
        raise ValueError(
            f"the translation has the placeholders [{' '.join(found)}], not [{' '.join(wanted)}]"
        )
    in_turn = _taken_in_turn(wanted)
    if in_turn == _taken_in_turn(found):
        return translation
    if not (may_number and pattern is _PRINTF) or "*" in "".join(in_turn):
        raise ValueError("the translation has the placeholders in another order; name or number them")
    unused: list[str | None] = list(in_turn)

    def numbered(directive: re.Match[str]) -> str:
        if directive[0] not in unused:
            return directive[0]
        position = unused.index(directive[0])
        unused[position] = None
        return f"%{position + 1}${directive[0][1:]}"

    return pattern.sub(numbered, translation)


def _taken_in_turn(directives: list[str]) -> list[str]:
    return [directive for directive in directives if not _TAKES_NO_TURN.match(directive)]
