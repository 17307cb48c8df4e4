"""The text of a cue: each speaker's turn as clean words, with the tags and marks to put back."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..views import Span
from .dealing import Dealer, Part

WIDEST_LINE = 42  # characters; the custom of subtitlers
_TAG = r"</?[A-Za-z][^<>\n]*>|<\d[\d:.]*>|\{\\[^{}\n]*\}"
_MARK = rf"{_TAG}|[\s♪♫]"
_DASH = r"[-–—](?![-\d])|>>|&gt;&gt;"
_LEAD = re.compile(rf"(?:{_MARK}|{_DASH}|\.\.\.|…)*")
_TRAIL = re.compile(rf"(?:{_MARK})+")
_LABEL = r"[A-Z][A-Z0-9 .'#-]{1,30}:\s"
_NEW_SPEAKER = re.compile(rf"(?:{_MARK})*?(?:{_DASH}|<v[\s.]|{_LABEL})")
_SOUND = re.compile(r"\[[^][]*\]|\([^()]*\)")
_TAGS = re.compile(rf"({_TAG}|(?<=>)\n(?=<))")


@dataclass
class Turn:
    lines: list[str]  # as they stand in the file
    line: int
    is_escaped: bool  # as HTML is

    def __post_init__(self) -> None:
        raw = "\n".join(self.lines)
        self.is_new_speaker = _NEW_SPEAKER.match(raw) is not None
        self.lead = found[0] if (found := _LEAD.match(raw)) else ""
        rest = raw[len(self.lead) :]
        self.trail = next((marks[0] for marks in _TRAIL.finditer(rest) if marks.end() == len(rest)), "")
        self.text, self._tags = "", list[tuple[int, str]]()
        for index, piece in enumerate(_TAGS.split(rest.removesuffix(self.trail))):
            if index % 2:
                self._tags.append((len(self.text), piece))
            if not index % 2 or piece == "\n":
                words = re.sub(r"[ \t\n]+", " ", html.unescape(piece) if self.is_escaped else piece)
                self.text += words.lstrip(" ") if self.text.endswith(" ") else words

    @property
    def has_words(self) -> bool:
        return any(map(str.isalpha, self.text))

    @property
    def is_sound(self) -> bool:
        return _SOUND.fullmatch(self.text) is not None

    def drop_ellipsis(self) -> None:
        """For one that only says that the sentence goes on in the next cue."""
        if self.text.endswith(("...", "…")):
            kept = self.text.rstrip(".… ")
            self.text, self.trail = kept, self.text[len(kept) :] + self.trail

    def rewritten(self, dealer: Dealer, offset: int, target: Span, is_alone: bool) -> list[str]:
        """Its lines with the `target` span of a translation whose source has this turn's text at `offset`."""
        text = dealer.text
        target = (target[0], target[0] + len(text[slice(*target)].rstrip()))
        if text[slice(*target)] == self.text:
            return self.lines
        tags = self._placed_tags(dealer, offset, target)
        count = sum(bool(line.strip()) for line in self.lines)
        if is_alone and count == 1 and len(self.text) <= WIDEST_LINE < target[1] - target[0]:
            count = 2
        if not any("\n" in own for own in tags.values()):
            for place in _line_breaks(dealer.breaks(target), target, count):
                tags.setdefault(place, []).append("\n")
        body, edges = "", sorted({*target, *tags})
        for start, end in pairwise([target[0], *edges]):
            words = text[start:end].rstrip()
            body += html.escape(words, quote=False) if self.is_escaped else words
            body += _seam(tags.get(end, []), text[start + len(words) : end])
        return (self.lead + re.sub(r"\n\s*\n", "\n", body.strip()) + self.trail).split("\n")

    def _placed_tags(self, dealer: Dealer, offset: int, target: Span) -> dict[int, list[str]]:
        """Tags keep their order, so they nest as they did, and the times of karaoke still rise."""
        if not self._tags:
            return {}
        bounds = [0, *(min(place, len(self.text)) for place, _ in self._tags), len(self.text)]
        openers = [self.lead.endswith(">"), *(not tag.startswith(("</", "\n")) for _, tag in self._tags)]
        parts = [
            Part((offset + start, offset + end), opens and bool(self.text[start:end].strip()), opens)
            for (start, end), opens in zip(pairwise(bounds), openers, strict=True)
        ]
        spans = dealer.deal(parts, [target[0], *dealer.word_starts(target), target[1]])
        placed: dict[int, list[str]] = {}
        for (_, tag), (place, _) in zip(self._tags, spans[1:], strict=True):
            placed.setdefault(place, []).append(tag)
        return placed


def turns_of(lines: list[str], first_line: int, is_escaped: bool) -> Iterator[Turn]:
    """A turn starts with a dash, a voice or a name. The description of a sound is one by itself."""
    sounds = [Turn([line], 0, is_escaped).is_sound for line in lines]
    starts = [
        n for n, line in enumerate(lines) if not n or sounds[n] or sounds[n - 1] or _NEW_SPEAKER.match(line)
    ]
    for start, end in pairwise([*starts, len(lines)]):
        yield Turn(lines[start:end], first_line + start, is_escaped)


def _seam(tags: list[str], space: str) -> str:
    """A closing tag clings to the word before it, and any other to the word after."""
    marks = [tag for tag in tags if tag != "\n"]
    closing = next((n for n, tag in enumerate(marks) if not tag.startswith("</")), len(marks))
    return "".join([*marks[:closing], "\n" if "\n" in tags else space, *marks[closing:]])


def _line_breaks(places: list[int], span: Span, lines: int) -> set[int]:
    ideals = [span[0] + (span[1] - span[0]) * line / lines for line in range(1, lines)]
    return {min(places, key=lambda place: abs(place - ideal)) for ideal in ideals if places}
