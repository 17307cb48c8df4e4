"""From sentence pairs to a vocabulary and batches of token ids."""

import io
import itertools
import random
import sys
import tempfile
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import sentencepiece
import torch
from pairs import InputError, Pair
from torch import Tensor

START, END = 1, 2  # SentencePiece's own ids
PADDING = -1
QUOTES = {"\u2018": "'", "\u2019": "'", "\u02bc": "'", "\u201c": '"', "\u201d": '"'}
INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff"

Example = tuple[list[int], list[int]]


class Batch(NamedTuple):
    """Token ids, [time, batch]."""

    source: Tensor
    written: Tensor
    wanted: Tensor


def normalisation_rules() -> Iterator[tuple[str, str]]:
    """NFKC, with one kind of space, apostrophe and double quote."""
    for character in map(chr, range(1, sys.maxunicode + 1)):
        plain = unicodedata.normalize("NFKC", character)
        plain = " " if character.isspace() else "" if character in INVISIBLE else plain
        plain = QUOTES.get(character, plain)
        if plain != character:
            yield character, plain
        elif not unicodedata.is_normalized("NFD", character):
            yield unicodedata.normalize("NFD", character), character


def train_vocabulary(pairs: list[Pair], size: int, seed: int) -> bytes:
    """Return one SentencePiece model for both languages.

    The model carries its normalisation rules, so the daemon reads text just as training did.
    """
    sample = random.Random(seed).sample(pairs, min(len(pairs), 100_000))
    model = io.BytesIO()
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as rules:
        for rule in normalisation_rules():
            print(*(" ".join(f"{ord(c):X}" for c in side) for side in rule), sep="\t", file=rules)
        rules.flush()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=itertools.chain.from_iterable(sample),
                model_writer=model,
                vocab_size=size,
                hard_vocab_limit=False,  # a small corpus gets a smaller vocabulary
                character_coverage=0.99999,
                normalization_rule_tsv=rules.name,
                num_threads=1,
                minloglevel=2,
            )
        except RuntimeError as error:
            raise InputError(f"no vocabulary of {size} pieces fits this text: {error}") from error
    return model.getvalue()


def tokenize(pairs: list[Pair], vocabulary: bytes) -> list[Example]:
    """Turn both sides into ids that close with END."""
    pieces = sentencepiece.SentencePieceProcessor(model_proto=vocabulary, add_eos=True)
    return [(pieces.encode(source), pieces.encode(target)) for source, target in pairs]


def group(examples: list[Example], tokens: int) -> Iterator[list[Example]]:
    """Cut into groups with one source length and about `tokens` target tokens."""
    ordered = sorted(examples, key=lambda example: (len(example[0]), len(example[1])))
    for _, alike in itertools.groupby(ordered, key=lambda example: len(example[0])):
        rows: list[Example] = []
        for example in alike:
            if rows and (len(rows) + 1) * len(example[1]) > tokens:
                yield rows
                rows = []
            rows.append(example)
        yield rows


def endless_groups(examples: list[Example], tokens: int, seed: int) -> Iterator[list[Example]]:
    """Go through the examples again and again, each time in a new order."""
    shuffler = random.Random(seed)
    while True:
        groups = list(group(shuffler.sample(examples, len(examples)), tokens))
        shuffler.shuffle(groups)
        yield from groups


def to_batch(rows: list[Example]) -> Batch:
    """Stack a group, padding the targets."""
    longest = max(len(target) for _, target in rows)
    targets = torch.tensor([[START, *t, *[PADDING] * (longest - len(t))] for _, t in rows]).T
    sources = torch.tensor([source for source, _ in rows]).T
    return Batch(sources, targets[:-1].clamp(min=0), targets[1:])
