"""Groups texts within the daemon's limits."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

T = TypeVar("T")
BATCH_SIZE = 64
_ROOM_FOR_A_TEXT = 16  # its quotes in the body; its task prefix and EOS in tokens


def make_batches(
    items: Iterable[T], text_of: Callable[[T], str], size: int | None, limits: Mapping[str, int]
) -> Iterator[list[T]]:
    """Counts a token for each byte, which is seldom too few. A batch that is too large is halved later."""
    most_items = min(size or BATCH_SIZE, limits["items"], limits["sentences"])
    most_bytes = min(limits["request_tokens"], limits["body_bytes"] // 2)
    batch: list[T] = []
    held = 0
    for item in items:
        cost = len(text_of(item).encode(errors="replace")) + _ROOM_FOR_A_TEXT
        if batch and held + cost > most_bytes:
            yield batch
            batch, held = [], 0
        batch.append(item)
        held += cost
        if len(batch) == most_items:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch
