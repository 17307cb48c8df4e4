"""The keyword arguments of each route. They are the HTTP API's fields, and None means "not given"."""

from collections.abc import Mapping, Sequence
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
    "encoder_hidden",
    "decoder_hidden",
    "lens",
    "encoder_position_bias",
    "decoder_position_bias",
]
AttentionKind: TypeAlias = Literal["cross", "encoder", "decoder"]
Method: TypeAlias = Literal["alti", "occlusion", "rollout"]
Spans: TypeAlias = Sequence[tuple[int, int]]

ALL_WEIGHTS: tuple[Include, ...] = ("weights", "encoder_weights", "decoder_weights")
"""A transformer's three kinds of attention, as a value for `include`."""


class AlignmentHead(TypedDict, total=False):
    layer: int
    head: int
    shift: bool
    weight: float


class Sample(TypedDict, total=False):
    temperature: float
    top_k: int
    top_p: float
    seed: int


class OtherRun(TypedDict, total=False):
    text: str
    target: str
    source_ids: Integers
    target_ids: Integers


_Patch = TypedDict("_Patch", {"from": OtherRun}, total=False)  # its name is one of Python's keywords


class Edit(_Patch, total=False):
    steps: Integers
    layers: Integers
    heads: Integers
    attention: AttentionKind
    query: ArrayLike
    scores: ArrayLike
    temperature: float
    mask: Integers
    weights: ArrayLike
    ablate: bool
    occlude: Integers
    state: Literal["encoder", "decoder"]
    positions: Integers
    set: ArrayLike
    add: ArrayLike
    scale: float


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


class _AlignmentOptions(SearchOptions, total=False):
    format: Literal["text", "html", "markdown", "xml", "message"] | None
    matrix: bool | None
    alignment: bool | None
    alignment_heads: Sequence[AlignmentHead] | None
    glossary: Mapping[str, str] | None
    review: bool | None


class AlignOptions(_AlignmentOptions, total=False):
    spans: Spans | None


class AlignManyOptions(_AlignmentOptions, total=False):
    spans: Sequence[Spans | None] | None


class _TranslationOptions(TypedDict, total=False):
    split: Literal["sentences", "paragraphs", "none"] | None
    n_best: int | None
    sample: Sample | bool | None


class TranslateManyOptions(AlignManyOptions, _TranslationOptions, total=False):
    pass


class TranslateOptions(AlignOptions, _TranslationOptions, total=False):
    prefix: str | None
    prefix_ids: Integers | None


class _RunOptions(SearchOptions, total=False):
    edits: Sequence[Edit] | None
    sample: Sample | bool | None


class _OneTextOptions(TypedDict, total=False):
    source_ids: Integers | None
    target: str | None
    target_ids: Integers | None
    prefix: str | None
    prefix_ids: Integers | None


class _EachTextOptions(TypedDict, total=False):
    source_ids: Sequence[Integers] | None
    target: Sequence[str | None] | None
    target_ids: Sequence[Integers | None] | None


class _ManyTexts(_EachTextOptions, total=False):
    prefix: Sequence[str | None] | None
    prefix_ids: Sequence[Integers | None] | None
    # These three are the client's own.
    batch_size: int | None
    concurrency: int | None
    progress: bool | None


class _CaptureOptions(_RunOptions, total=False):
    layers: Integers | None
    heads: Integers | None
    include: Sequence[Include] | None
    candidates: int | None


class AttentionOptions(_CaptureOptions, _OneTextOptions, total=False):
    pass


class AttentionManyOptions(_CaptureOptions, _ManyTexts, total=False):
    pass


class ExplainOptions(_RunOptions, _OneTextOptions, total=False):
    method: Method | None
    contrast: str | None


class ExplainManyOptions(_RunOptions, _ManyTexts, total=False):
    method: Method | None
    contrast: Sequence[str | None] | None


class HeadsOptions(SearchOptions, _EachTextOptions, total=False):
    attention: Sequence[AttentionKind] | None


class AttendOptions(TypedDict, total=False):
    query_projection: ArrayLike | None
    key_projection: ArrayLike | None
    scale: float | None
    scores: ArrayLike | None
    decimals: int | None
