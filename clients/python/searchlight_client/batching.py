"""Many texts in a few requests: what to do when a batch is refused, and how to run several in order."""

import threading
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, Generic, TypeAlias, TypeVar

from .calls import Call
from .errors import Problem
from .protocol import PASSING_STATUSES

T = TypeVar("T")
R = TypeVar("R")
Plan: TypeAlias = Generator[Call[Any], Any, R]
"""Yields each call to make. A client sends it the result, or throws the Problem into it."""


@dataclass(frozen=True)
class Sender(Generic[T, R]):
    """How to send one item, and many. `blamed` are the statuses that an item's own content may cause."""

    one: Callable[[T], Call[R]]
    many: Callable[[list[T]], Call[list[R | Problem]]]
    blamed: Collection[int]

    def plan(self, items: list[T]) -> Plan[list[R | Problem]]:
        """A batch that is refused as a whole is halved, until only the items to blame fail."""
        if not items:
            return []
        try:
            results: list[R | Problem] = yield self.many(items)
        except Problem as problem:
            if problem.status not in self.blamed:
                raise
            if len(items) == 1:
                return [problem]
            half = len(items) // 2
            return (yield from self.plan(items[:half])) + (yield from self.plan(items[half:]))
        for index, result in enumerate(results):
            if isinstance(result, Problem) and result.status in (*PASSING_STATUSES, 504):
                results[index] = yield from self._alone(items[index])
        return results

    def _alone(self, item: T) -> Plan[R | Problem]:
        """The daemon was too busy for it. Only a whole request is tried again."""
        try:
            result: R = yield self.one(item)
        except Problem as problem:
            if problem.status not in self.blamed:
                raise
            return problem
        return result


def in_order(work: Callable[[T], R], items: Iterable[T], at_once: int) -> Iterator[R]:
    """Yields work(item) for each item, with at most `at_once` begun and not yet taken.

    Items are read on a thread of their own, so that a slow pipe holds back no finished result. Unlike an
    executor's, these threads do not delay the exit after Ctrl-C.
    """
    room, abandoned = threading.Semaphore(at_once), threading.Event()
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
                if abandoned.is_set():
                    return
                future: Future[R] = Future()
                threading.Thread(target=settle, args=(future, item), daemon=True).start()
                begun.put(future)
            begun.put(None)
        except Exception as error:
            begun.put(error)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while (next_up := begun.get()) is not None:
            if isinstance(next_up, Exception):
                raise next_up
            yield next_up.result()
            room.release()
    finally:
        abandoned.set()
        room.release()
