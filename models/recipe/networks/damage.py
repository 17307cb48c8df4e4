"""Makes faulty translations of good ones, by cutting and adding phrases."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

Pair = dict[str, Any]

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


def cut(words: list[str], chance: random.Random) -> list[str]:
    part = phrase(words, chance)
    if part.stop == len(words) - 1 and words[-1][-1] in ".?!" and len(words[-1]) > 1:
        return [*words[: part.start - 1], words[part.start - 1].rstrip(",") + words[-1][-1]]
    return words[: part.start] + words[part.stop :]


def splice(words: list[str], place: slice, added: list[str]) -> tuple[list[str], list[int]]:
    """The new words, and a 1 for each that was added."""
    before, after = words[: place.start], words[place.stop :]
    return before + added + after, [0] * len(before) + [1] * len(added) + [0] * len(after)


def add(words: list[str], donor: list[str], chance: random.Random) -> tuple[list[str], list[int]]:
    at = chance.randrange(1, len(words))
    return splice(words, slice(at, at), donor[phrase(donor, chance)])


def damage(pair: Pair, donor: Pair, kind: str, chance: random.Random) -> Pair:
    """A side's marks are None where it is not known which of its words are at fault."""
    source, target = pair["text"].split(), pair["target"].split()
    lost: list[int] | None = [0] * len(source)
    made_up: list[int] | None = [0] * len(target)
    if kind == "cut_target":
        target, lost = cut(target, chance), None
        made_up = [0] * len(target)
    elif kind == "cut_source":
        source, made_up = cut(source, chance), None
        lost = [0] * len(source)
    elif kind == "add_to_source":
        source, lost = add(source, donor["text"].split(), chance)
    elif kind == "add_to_target":
        target, made_up = add(target, donor["target"].split(), chance)
    elif kind == "replace_phrase":
        other = donor["target"].split()
        (target, made_up), lost = splice(target, phrase(target, chance), other[phrase(other, chance)]), None
    elif kind == "repeat":
        part = phrase(target, chance)
        target, made_up = splice(target, slice(part.stop, part.stop), target[part] * chance.randint(1, 4))
    elif kind == "unrelated":
        target = donor["target"].split()
        lost, made_up = [1] * len(source), [1] * len(target)
    elif kind != "none":
        target = pair.get(kind, pair["text"]).split()
        lost, made_up = None, [1] * len(target)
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


def damaged(pairs: Sequence[Pair], seed: int) -> Iterator[Pair]:
    """Each pair once, with a fault or without."""
    chance = random.Random(seed)
    usable = [pair for pair in pairs if min(len(pair[side].split()) for side in ("text", "target")) >= 4]
    for at, pair in enumerate(usable):
        kind = chance.choices(list(KINDS), list(KINDS.values()))[0]
        yield damage(pair, usable[at - len(usable) // 2], kind, chance)
