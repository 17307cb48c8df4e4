"""The routes for a whole corpus. Nothing here waits, so both clients share it."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, Unpack

from tqdm import tqdm

from .batching import Plan, Sender
from .calls import SAFETENSORS, Call, from_json
from .corpus import R, read_items
from .errors import Problem
from .explanations import Explanation, Heads
from .options import AttentionManyOptions, ExplainManyOptions, HeadsOptions
from .traces import Attention
from .views import Json

Texts: TypeAlias = Iterable[str] | Iterable[tuple[str, str]]
BATCH_SIZE, CONCURRENCY = 32, 4
_FOR_EACH_TEXT = ("text", "source_ids", "target", "target_ids", "prefix", "prefix_ids", "contrast")
# A 400 for a whole batch is a fault of the options, so it is raised.
_CAUSED_BY_SIZE = (413, 500, 504)


@dataclass(frozen=True)
class Batches(Generic[R]):
    plans: list[Plan[list[R | Problem]]]
    count: int  # of texts
    concurrency: int
    progress: bool | None

    def bar(self) -> "tqdm[Any]":
        in_notebook = "ipykernel" in sys.modules
        shown = (in_notebook or sys.stderr.isatty()) if self.progress is None else self.progress
        return tqdm(total=self.count, unit=" texts", disable=not shown, dynamic_ncols=True)


def attention_many(texts: Texts | None = None, **options: Unpack[AttentionManyOptions]) -> Batches[Attention]:
    """`attention` for any number of texts, or of (source, target) pairs, in batches. Gives a Corpus."""
    return _batches("/v1/attention", Attention, _columns(texts, dict(options)))


def explain_many(texts: Texts | None = None, **options: Unpack[ExplainManyOptions]) -> Batches[Explanation]:
    """`explain` for any number of texts, or of (source, target) pairs, in batches. Gives a Corpus."""
    return _batches("/v1/explain", Explanation, _columns(texts, dict(options)))


def heads(texts: Texts | None = None, **options: Unpack[HeadsOptions]) -> Call[Heads]:
    """How much each head matters over some texts, or (source, target) pairs. It is one request."""
    return Call("/v1/heads", _columns(texts, dict(options)), from_json(Heads))


def _columns(texts: Texts | None, options: Json) -> Json:
    """The options, with a list of equal length in each field that has an entry for each text."""
    fields: Json = {name: value for name, value in (options | {"text": texts}).items() if value is not None}
    given = [name for name in _FOR_EACH_TEXT if name in fields]
    for name in given:
        if isinstance(fields[name], str):
            raise TypeError(f"`{name}` must be a list with an entry for each text, not one str")
        fields[name] = list(fields[name])
    if "text" not in fields and "source_ids" not in fields:
        raise TypeError("give texts or source_ids")
    if len(lengths := {len(fields[name]) for name in given}) > 1:
        raise ValueError(f"{' and '.join(given)} must be equally long, not {sorted(lengths)}")
    if not all(isinstance(text, str) for text in fields.get("text", [])):
        pairs = fields["text"]
        if "target" in fields or any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
            raise TypeError("give either (source, target) pairs, or texts with `target` beside them")
        fields |= {"text": [source for source, _ in pairs], "target": [target for _, target in pairs]}
    return fields


def _batches(path: str, kind: type[R], fields: Json) -> Batches[R]:
    size, concurrency = fields.pop("batch_size", BATCH_SIZE), fields.pop("concurrency", CONCURRENCY)
    progress = fields.pop("progress", None)
    if min(size, concurrency) < 1:
        raise ValueError("batch_size and concurrency must be at least 1")
    columns = {name: fields.pop(name) for name in _FOR_EACH_TEXT if name in fields}
    count = len(next(iter(columns.values())))

    def one(row: int) -> Call[R]:
        own = {name: column[row] for name, column in columns.items()}
        return Call(path, fields | own, kind.from_safetensors, SAFETENSORS)

    def many(rows: list[int]) -> Call[list[R | Problem]]:
        own = {name: [column[row] for row in rows] for name, column in columns.items()}
        return Call(path, fields | own, read_items, SAFETENSORS)

    sender, rows = Sender(one, many, _CAUSED_BY_SIZE), list(range(count))
    plans = [sender.plan(rows[start : start + size]) for start in range(0, count, size)]
    return Batches(plans, count, concurrency, progress)
