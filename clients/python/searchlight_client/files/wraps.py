"""Programs wrap their long messages by hand. A sentence is translated whole, and wrapped as often again."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

_FULL_LINE = 50  # characters; a shorter line was ended on purpose
_ENDS_IN_PROSE = re.compile(r"(?: [^\W\d_]+){3},?$|\. +[^\W\d_]+$")
_STARTS_IN_PROSE = re.compile(r"\s*[^\W\d_]\S*(?: \S+|(?<=\.)  \S+)*$")


def unwrapped(message: str) -> str:
    return "\n".join(" ".join([lines[0], *map(str.lstrip, lines[1:])]) for lines in _paragraphs(message))


def wrapped_like(message: str, translation: str) -> str:
    """`translation` is that of the unwrapped message."""
    paragraphs, translated = _paragraphs(message), translation.split("\n")
    if translation == unwrapped(message):
        return message
    if len(paragraphs) != len(translated):
        return translation
    return "\n".join(map(_wrapped_like, paragraphs, translated))


def _paragraphs(message: str) -> list[list[str]]:
    paragraphs: list[list[str]] = []
    for line in message.split("\n"):
        before = paragraphs[-1][-1] if paragraphs else ""
        goes_on = line.lstrip()[:1].islower() and _STARTS_IN_PROSE.match(line)
        if goes_on and len(before) >= _FULL_LINE and _ENDS_IN_PROSE.search(before):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _wrapped_like(lines: list[str], text: str) -> str:
    """Each line gets the share of the text that it had, and its indentation."""
    spaces = [space.start() for space in re.finditer(r"(?<=\S) (?=\w)", text)]
    ends = list(accumulate([len(lines[0]), *(len(line.lstrip()) + 1 for line in lines[1:])]))
    wrapped, done = "", 0
    for end, line in zip(ends, lines[1:], strict=False):
        later = spaces[bisect_left(spaces, done) :]
        if later:
            cut = later[max(bisect_right(later, len(text) * end / ends[-1]) - 1, 0)]
            wrapped += f"{text[done:cut]}\n{line.removesuffix(line.lstrip())}"
            done = cut + 1
    return wrapped + text[done:]
