"""Makes faulty translations of good ones, by cutting and adding phrases."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

Pair = dict[str, Any]
Links = list[tuple[int, int]]
Aligner = Callable[[Pair], Links]
Marks = Sequence[int | None]  # for each word: 1 if it is at fault, None if that is not known

FEWEST_WORDS = 4  # from which a phrase is cut

# Cutting one side leaves it ungrammatical, and adding to the other leaves it fluent, so each fault has both.
KINDS = {
    "none": 30,
    "cut_target": 14,
    "add_to_source": 14,
    "cut_source": 14,
    "add_to_target": 12,
    "replace_phrase": 5,
    "repeat": 3,
    "unrelated": 4,
    "copy": 2,
    "other_language": 2,
}


def phrase(words: Sequence[str], chance: random.Random) -> slice:
    """One to eight words with a long one among them, and often a whole clause or the sentence's end."""
    commas = [at + 1 for at, word in enumerate(words[:-2]) if word.endswith(",")]
    for _ in range(100):
        size = min(chance.choice((1, 1, 2, 2, 3, 3, 4, 5, 6, 8)), len(words) // 2)
        start = chance.randrange(len(words) - size)
        part = slice(start, start + size)
        if commas and chance.random() < 0.25:
            start = chance.choice(commas)
            part = slice(start, min([at for at in commas if at > start] + [len(words) - 1]))
        elif chance.random() < 0.2:
            part = slice(len(words) - 1 - size, len(words) - 1)
        if any(len(word) > 4 for word in words[part]):
            break
    return part


def cut(words: list[str], part: slice) -> list[str]:
    if part.stop == len(words) - 1 and words[-1][-1] in ".?!" and len(words[-1]) > 1:
        return [*words[: part.start - 1], words[part.start - 1].rstrip(",") + words[-1][-1]]
    return words[: part.start] + words[part.stop :]


def orphans(links: Links, count: int, gone: set[int]) -> Marks:
    """Marks the words whose partners are all gone. One that had none, or lost only some, is unknown."""
    partners = [{other for word, other in links if word == at} for at in range(count)]
    return [None if not own or (own & gone and own - gone) else int(own <= gone) for own in partners]


def splice(words: list[str], place: slice, added: list[str]) -> tuple[list[str], list[int]]:
    """The new words, and a 1 for each that was added."""
    before, after = words[: place.start], words[place.stop :]
    return before + added + after, [0] * len(before) + [1] * len(added) + [0] * len(after)


def add(words: list[str], donor: list[str], chance: random.Random) -> tuple[list[str], list[int]]:
    at = chance.randrange(1, len(words))
    return splice(words, slice(at, at), donor[phrase(donor, chance)])


def cut_side(pair: Pair, side: str, links: Links, chance: random.Random) -> tuple[list[str], Marks]:
    """The side's new words, and the marks of the other side, from which `links` lead."""
    words = pair[side].split()
    part = phrase(words, chance)
    left = cut(words, part)
    gone = set(range(part.start, part.start + len(words) - len(left)))
    return left, orphans(links, len(pair["text" if side == "target" else "target"].split()), gone)


def damage(pair: Pair, donor: Pair, kind: str, align: Aligner, chance: random.Random) -> Pair:
    source, target = pair["text"].split(), pair["target"].split()
    lost: Marks = [0] * len(source)
    made_up: Marks = [0] * len(target)
    if kind == "cut_target":
        target, lost = cut_side(pair, "target", align(pair), chance)
        made_up = [0] * len(target)
    elif kind == "cut_source":
        source, made_up = cut_side(pair, "text", [(right, left) for left, right in align(pair)], chance)
        lost = [0] * len(source)
    elif kind == "add_to_source":
        source, lost = add(source, donor["text"].split(), chance)
    elif kind == "add_to_target":
        target, made_up = add(target, donor["target"].split(), chance)
    elif kind == "replace_phrase":
        other = donor["target"].split()
        (target, made_up), lost = splice(target, phrase(target, chance), other[phrase(other, chance)]), []
    elif kind == "repeat":
        part = phrase(target, chance)
        target, made_up = splice(target, slice(part.stop, part.stop), target[part] * chance.randint(1, 4))
    elif kind == "unrelated":
        target = donor["target"].split()
        lost, made_up = [1] * len(source), [1] * len(target)
    elif kind != "none":
        target = pair[kind if kind in pair else "text"].split()
        lost, made_up = [], [1] * len(target)
    faults = {
        "omitted": kind in ("cut_target", "add_to_source", "replace_phrase", "unrelated"),
        "invented": kind in ("cut_source", "add_to_target", "replace_phrase", "repeat", "unrelated"),
    }
    return {
        "text": " ".join(source),
        "target": " ".join(target),
        "kind": kind,
        "lost": lost,
        "made_up": made_up,
        "faulty": kind != "none",
    } | ({} if kind in ("copy", "other_language") else faults)


def is_long_enough(pair: Pair) -> bool:
    return min(len(pair[side].split()) for side in ("text", "target")) >= FEWEST_WORDS


def damaged(pairs: Sequence[Pair], seed: int, align: Aligner, only: str | None = None) -> Iterator[Pair]:
    """Each pair once, with a fault or without."""
    chance = random.Random(seed)
    donors = [pair for pair in pairs if is_long_enough(pair)]
    for at, pair in enumerate(pairs):
        kind = only or chance.choices(list(KINDS), list(KINDS.values()))[0]
        if not is_long_enough(pair) and kind not in ("unrelated", "copy", "other_language"):
            kind = chance.choice(("none", "none", "none", "unrelated"))
        yield damage(pair, donors[(at - len(donors) // 2) % len(donors)], kind, align, chance)
