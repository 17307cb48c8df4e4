"""SRT and WebVTT. Cues that follow on are translated together, and only their lines of text change."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import ClassVar, NamedTuple

import srt  # type: ignore[import-untyped]
import webvtt
from webvtt.errors import MalformedCaptionError

from ..saved_text import SavedText
from .cue_text import Turn, turns_of
from .dealing import Dealer
from .document import Document, Passage, Translator

LONGEST_PAUSE = 3.0  # seconds, within a sentence that shows no sign of going on
LONG_PASSAGE, LONGEST_PASSAGE = 300, 1500  # characters: it ends at the next full stop; it ends anyhow
_TIMING = re.compile(r"\s*\d+[:.,]\d[\d:.,]*\s*[-–—][-– ]*>|.*-->\s*\d+[:.,]\d")
_ENDS_SENTENCE = re.compile(r"""[.!?…。！？؟।]["'”’»」)\s]*$""")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]+")  # Chinese and Japanese


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


class _Subtitles(Document):
    _is_escaped: ClassVar[bool]

    def __init__(self, text: str) -> None:
        self._saved = SavedText.of(text)
        self._runs: list[list[Turn]] = []  # of turns that may share a sentence
        self._shares_cue: set[int] = set()  # the lines at which such turns start
        last_end, pause_is_hard = 0.0, True
        for cue, first in self._placed(self._cues(self._saved.lines)):
            turns = list(turns_of(cue.lines, first + 1, self._is_escaped))
            self._shares_cue.update(turn.line for turn in turns if len(turns) > 1)
            for turn in turns:
                if turn.text:
                    self._add(turn, None if pause_is_hard or turn is not turns[0] else cue.start - last_end)
                pause_is_hard = not turn.text
            last_end = cue.end

    def _cues(self, lines: list[str]) -> Iterable[Cue]:
        raise NotImplementedError

    def translated(self, translator: Translator) -> str:
        runs = [run for run in self._runs if any(turn.has_words for turn in run)]
        joined = [_joined([turn.text for turn in run]) for run in runs]
        passages = [
            Passage("".join(texts), "text", run[0].line) for run, texts in zip(runs, joined, strict=True)
        ]
        lines: list[str | None] = list(self._saved.lines)
        for run, texts, result in zip(runs, joined, translator.each(passages, links=True), strict=True):
            if not result or str(result) == result.text:
                continue
            dealer, ends = Dealer(result), accumulate(map(len, texts))
            spans = [(end - len(turn.text), end) for turn, end in zip(run, ends, strict=True)]
            for turn, (offset, _), target in zip(run, spans, dealer.to_cues(spans), strict=True):
                if not (target and dealer.text[slice(*target)].strip()):
                    translator.fail(turn.line, "the translation has no words for this cue")
                    continue
                own = turn.rewritten(dealer, offset, target, turn.line not in self._shares_cue)
                first, count = turn.line - 1, len(turn.lines)
                lines[first : first + count] = ["\n".join(own), *[None] * (count - 1)]
        return self._saved.join([line for line in lines if line is not None])

    def _placed(self, cues: Iterable[Cue]) -> Iterator[tuple[Cue, int]]:
        """Each cue with the index of its first line of text. The libraries pass over a cue with bad times,
        or take it for the text of the one before."""
        lines = self._saved.lines
        timings = (
            index for index, line in enumerate(lines) if _TIMING.match(line) and not line.startswith("NOTE")
        )
        for cue in cues:
            while cue.lines and not cue.lines[-1].strip():
                cue.lines.pop()
            first = next(timings, len(lines)) + 1
            own = lines[first : first + len(cue.lines)]
            if [line.strip() for line in own] != [line.strip() for line in cue.lines]:
                raise ValueError(f"line {first}: the times of this cue are malformed")
            if stray := [number for number, line in enumerate(own, first + 1) if _TIMING.match(line)]:
                raise ValueError(
                    f"line {stray[0]}: the times of this cue are malformed, or no empty line is before it"
                )
            yield cue._replace(lines=own), first
        if (left := next(timings, None)) is not None:
            raise ValueError(f"line {left + 1}: the times of this cue are malformed")

    def _add(self, turn: Turn, pause: float | None) -> None:
        if pause is None or not _follows_on(self._runs[-1], turn, pause):
            self._runs.append([turn])
            return
        if turn.text[0].islower():
            self._runs[-1][-1].drop_ellipsis()
        self._runs[-1].append(turn)


class SubRip(_Subtitles):
    _is_escaped = False

    def _cues(self, lines: list[str]) -> Iterator[Cue]:
        text = "\n".join(line.strip() for line in lines)
        try:
            for cue in srt.parse(text):
                yield Cue(cue.start.total_seconds(), cue.end.total_seconds(), cue.content.split("\n"))
        except srt.SRTParseError as fault:
            line = text.count("\n", 0, len(text) - len(text[fault.expected_start :].lstrip())) + 1
            raise ValueError(f"line {line}: expected a cue: a number, its times, then its text") from None


class WebVtt(_Subtitles):
    _is_escaped = True

    def _cues(self, lines: list[str]) -> Iterator[Cue]:
        if not lines[0].startswith("WEBVTT"):
            raise ValueError("line 1: a WebVTT file starts with WEBVTT")
        # To the format a line of spaces is text. Before a block, people mean it as the empty line.
        text = re.sub(r"(?m)^[ \t]+$(?=\n(?:\s*$|NOTE|STYLE|(?:.*\n)?.*-->))", "", "\n".join(lines))
        try:
            captions = webvtt.from_string(text).captions
        except MalformedCaptionError as fault:
            raise ValueError(str(fault)) from None
        for caption in captions:
            yield Cue(caption.start_in_seconds, caption.end_in_seconds, caption.lines)


def _follows_on(run: list[Turn], turn: Turn, pause: float) -> bool:
    """Where the sentences end is for the daemon to say. This only keeps apart what cannot be one."""
    last, length = run[-1], sum(len(earlier.text) + 1 for earlier in run)
    if turn.is_sound or last.is_sound or pause < -1 or length > LONGEST_PASSAGE:
        return False
    goes_on = turn.text[0].islower()
    if turn.is_new_speaker and not (goes_on and turn.lead == last.lead and "<v" in turn.lead):
        return False
    if goes_on:
        return True
    is_sung = "♪" in last.trail or "♫" in last.trail
    return (
        pause <= LONGEST_PAUSE
        and not is_sung
        and not (length > LONG_PASSAGE and _ENDS_SENTENCE.search(last.text))
    )


def _joined(texts: list[str]) -> list[str]:
    """Each with the space that parts it from the one before, unless their script has none."""
    spaced = [
        f" {text}" if not _UNSPACED.fullmatch(before[-1] + text[0]) else text
        for before, text in pairwise(texts)
    ]
    return [texts[0], *spaced]
