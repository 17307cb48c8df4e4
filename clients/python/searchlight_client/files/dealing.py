"""Deals a translation back, in order, to the parts of its source, through the alignment."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..results import Link, Translation
from ..views import Span

_CLOSING_MARK = re.compile(r"[,;:!?%、。，！？：；؟،]|[.…]+(?![.…\w])")
_PULL_OF_PLACE = 0.3  # against a link's 1; it decides for words without links


@dataclass(frozen=True)
class Part:
    span: Span  # in the source
    needs_words: bool
    is_marked: bool = False  # by a tag, so it draws its own words harder, and repels others


class Dealer:
    def __init__(self, result: Translation) -> None:
        self.text, self._sentences = result.translation, result.sentences
        aligned = [sentence.alignment for sentence in result.sentences if sentence.json.get("alignment")]
        self._links = sorted((link for one in aligned for link in one.links), key=_target_start)
        starts = {word.span[0] for one in aligned for word in one.target_words}
        self._word_starts = sorted(starts | {word.start() for word in re.finditer(r"\S+", self.text)})

    def word_starts(self, span: Span) -> list[int]:
        """Those inside the span, but for its own start."""
        starts = self._word_starts
        return starts[bisect_right(starts, span[0]) : bisect_left(starts, span[1])]

    def breaks(self, span: Span) -> list[int]:
        """Where a cue or a line may begin."""
        return [offset for offset in self.word_starts(span) if _may_break(self.text, offset)]

    def to_cues(self, cues: Sequence[Span]) -> list[Span | None]:
        """The span of the translation for each of the source's. If a sentence has fewer words than cues, a
        word stays on the screen for several."""
        dealt: list[Span | None] = [None] * len(cues)
        for sentence in self._sentences:
            (start, end), target = sentence.source.span, sentence.target.span
            shares = {
                n: (max(a, start), min(b, end)) for n, (a, b) in enumerate(cues) if a < end and start < b
            }
            edges = [target[0], *self.breaks(target), target[1]]
            if len(edges) - 1 < len(shares):
                firsts = [share * (len(edges) - 1) // len(shares) for share in range(len(shares))]
                spans = [(edges[first], edges[first + 1]) for first in firsts]
            else:
                spans = self.deal([Part(share, True) for share in shares.values()], edges)
            for cue, span in zip(shares, spans, strict=True):
                dealt[cue] = ((dealt[cue] or span)[0], span[1])
        return dealt

    def deal(self, parts: Sequence[Part], edges: Sequence[int]) -> list[Span]:
        """Cuts the translation at some of the `edges`, so that the most links end in their own part."""
        if not parts:
            return []
        gains = [self._gains(parts, chunk, (edges[0], edges[-1])) for chunk in pairwise(edges)]
        enough = sum(part.needs_words for part in parts) <= len(gains)
        owners = _best_owners(gains, [enough and part.needs_words for part in parts])
        return [(edges[bisect_left(owners, n)], edges[bisect_right(owners, n)]) for n in range(len(parts))]

    def _gains(self, parts: Sequence[Part], chunk: Span, whole: Span) -> list[float]:
        first, last = (bisect_left(self._links, edge, key=_target_start) for edge in chunk)
        links = self._links[first:last]
        start, length = parts[0].span[0], max(parts[-1].span[1] - parts[0].span[0], 1)
        place = start + length * (sum(chunk) / 2 - whole[0]) / max(whole[1] - whole[0], 1)
        gains = []
        for part in parts:
            low, high = part.span
            linked = sum(link.source_span[0] < high and low < link.source_span[1] for link in links)
            distance = max(low - place, place - high, 0) / length
            share = linked / len(links) if links else 0
            pull = 2.5 * share - 0.5 if part.is_marked and links else share
            gains.append(pull - _PULL_OF_PLACE * distance)
        return gains


def _best_owners(gains: list[list[float]], needs_words: list[bool]) -> list[int]:
    """A part for each chunk, never going back, and never passing over a part that needs words."""
    nothing = (float("-inf"), -1)
    scores = [nothing[0]] * len(needs_words)
    origins: list[list[int]] = []
    for row in gains:
        open_to = nothing if origins else (0.0, -1)  # the best earlier part from which this one is reached
        origins.append([])
        for part, gain in enumerate(row):
            stay = (scores[part], part)
            best, origin = max(stay, open_to)
            scores[part] = best + gain
            origins[-1].append(origin)
            open_to = stay if needs_words[part] else max(stay, open_to)
    least = max((part for part, needs in enumerate(needs_words) if needs), default=0)
    owners = [max(range(least, len(scores)), key=scores.__getitem__)]
    for row_origins in reversed(origins[1:]):
        owners.append(row_origins[owners[-1]])
    return owners[::-1]


def _target_start(link: Link) -> int:
    return link.target_span[0]


def _may_break(text: str, offset: int) -> bool:
    before, first = text[offset - 1], text[offset]
    if unicodedata.category(first) in ("Pe", "Pf", "Pd") or _CLOSING_MARK.match(text, offset):
        return False
    if before == " ":
        return text[offset - 2 : offset - 1] not in "«(["  # French sets its marks apart
    # Two words that touch are in a script without spaces.
    return not first.isascii() and (unicodedata.category(before)[0] in "LM" or before in "、。，！？：；")
