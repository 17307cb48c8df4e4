"""The keyword arguments of each route. They are the HTTP API's fields, and None means "not given"."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

Integers: TypeAlias = Sequence[int] | NDArray[np.integer]
Include: TypeAlias = Literal[
    "scores",
    "weights",
    "entropy",
    "query",
    "context",
    "contributions",
    "decoder_weights",
    "candidates",
    "keys",
    "values",
    "encoder_weights",
    "encoder_queries",
    "encoder_keys",
    "encoder_values",
    "encoder_states",
]

ALL_WEIGHTS: tuple[Include, ...] = ("weights", "encoder_weights", "decoder_weights")
"""A transformer's three kinds of attention, as a value for `include`."""


class AlignmentHead(TypedDict, total=False):
    layer: int
    head: int
    shift: bool
    weight: float


class Edit(TypedDict, total=False):
    steps: Integers
    layers: Integers
    heads: Integers
    attention: Literal["cross", "encoder", "decoder"]
    query: ArrayLike
    scores: ArrayLike
    temperature: float
    mask: Integers
    weights: ArrayLike
    ablate: bool


class TextOptions(TypedDict, total=False):
    model: str | None
    source_lang: str | None
    target_lang: str | None
    prompt: str | None
    guards: bool | None
    keep: Sequence[str] | None


class SearchOptions(TextOptions, total=False):
    beam_size: int | None
    length_penalty: float | None
    min_tokens: int | None
    max_tokens: int | None
    decimals: int | None


class AlignOptions(SearchOptions, total=False):
    format: Literal["text", "html"] | None
    matrix: bool | None
    alignment: bool | None
    alignment_heads: Sequence[AlignmentHead] | None


class TranslateManyOptions(AlignOptions, total=False):
    split: Literal["sentences", "paragraphs", "none"] | None
    n_best: int | None


class TranslateOptions(TranslateManyOptions, total=False):
    prefix: str | None
    prefix_ids: Integers | None


class AttentionOptions(SearchOptions, total=False):
    target: str | None
    target_ids: Integers | None
    prefix: str | None
    prefix_ids: Integers | None
    layers: Integers | None
    heads: Integers | None
    include: Sequence[Include] | None
    candidates: int | None
    edits: Sequence[Edit] | None


class AttendOptions(TypedDict, total=False):
    query_projection: ArrayLike | None
    key_projection: ArrayLike | None
    scale: float | None
    scores: ArrayLike | None
    decimals: int | None
