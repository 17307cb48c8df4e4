"""Groups lines within the daemon's limits, and runs a few groups at a time without losing their order."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from queue import SimpleQueue
from typing import TypeVar

from .lines import Line

T = TypeVar("T")
R = TypeVar("R")
_ROOM_FOR_A_LINE = 16  # its quotes in the body; its task prefix and EOS in tokens


def make_batches(lines: Iterable[Line], size: int, limits: Mapping[str, int]) -> Iterator[list[Line]]:
    """Counts a token for each byte, which is seldom too few. A batch that is too large is halved later."""
    most_lines = min(size, limits["items"], limits["sentences"])
    most_bytes = min(limits["request_tokens"], limits["body_bytes"] // 2)
    batch: list[Line] = []
    held = 0
    for line in lines:
        cost = len(line.raw.encode(errors="replace")) + _ROOM_FOR_A_LINE
        if batch and held + cost > most_bytes:
            yield batch
            batch, held = [], 0
        batch.append(line)
        held += cost
        if len(batch) == most_lines:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def in_order(work: Callable[[T], R], items: Iterable[T], at_once: int) -> Iterator[R]:
    """Yields work(item) for each item, with at most `at_once` begun and not yet taken.

    Items are read on a thread of their own, so that a slow pipe holds back no finished result. Unlike an
    executor's, these threads do not delay the exit after Ctrl-C.
    """
    room = threading.Semaphore(at_once)
    begun: SimpleQueue[Future[R] | Exception | None] = SimpleQueue()

    def settle(future: Future[R], item: T) -> None:
        try:
            future.set_result(work(item))
        except Exception as error:
            future.set_exception(error)

    def feed() -> None:
        try:
            for item in items:
                room.acquire()
                future: Future[R] = Future()
                threading.Thread(target=settle, args=(future, item), daemon=True).start()
                begun.put(future)
            begun.put(None)
        except Exception as error:
            begun.put(error)

    threading.Thread(target=feed, daemon=True).start()
    while (next_up := begun.get()) is not None:
        if isinstance(next_up, Exception):
            raise next_up
        yield next_up.result()
        room.release()
