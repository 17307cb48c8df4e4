"""The two clients. They hold only the waiting: routes.py and protocol.py decide everything else."""

import inspect
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import aclosing, closing
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

import httpx

from . import corpus_routes, routes
from .batching import Plan, in_order
from .calls import Call, Stream
from .corpus import Corpus, R
from .corpus_routes import Batches
from .errors import Problem
from .protocol import Attempts, Events, Session, build_request

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
TIMEOUT, RETRY_FOR = 330.0, 60.0  # the first outlasts the daemon's own limit on computing


def _named_after(route: Callable[..., Any], method: F) -> F:
    """Gives a method its route's name, help and parameters, for help() and for completion in a notebook."""
    parameters = inspect.signature(route).parameters.values()
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    method.__name__, method.__qualname__, method.__doc__ = route.__name__, route.__name__, route.__doc__
    vars(method)["__signature__"] = inspect.Signature([own, *parameters])
    return method


def _blocking(route: Callable[P, Call[T]]) -> Callable[Concatenate["Client", P], T]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._call(route(*args, **kwargs))

    return _named_after(route, method)


def _iterated(route: Callable[P, Stream[T]]) -> Callable[Concatenate["Client", P], Generator[T, None, None]]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Generator[T, None, None]:
        return self._stream(route(*args, **kwargs))

    return _named_after(route, method)


def _awaited(route: Callable[P, Call[T]]) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._call(route(*args, **kwargs))

    return _named_after(route, method)


def _async_iterated(
    route: Callable[P, Stream[T]],
) -> Callable[Concatenate["AsyncClient", P], AsyncGenerator[T, None]]:
    def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> AsyncGenerator[T, None]:
        return self._stream(route(*args, **kwargs))

    return _named_after(route, method)


def _batched(route: Callable[P, Batches[R]]) -> Callable[Concatenate["Client", P], Corpus[R]]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Corpus[R]:
        return self._gather(route(*args, **kwargs))

    return _named_after(route, method)


def _async_batched(
    route: Callable[P, Batches[R]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, Corpus[R]]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> Corpus[R]:
        return await self._gather(route(*args, **kwargs))

    return _named_after(route, method)


class Client:
    """Calls a Searchlight daemon. Threads may share one.

    `url` defaults to $SEARCHLIGHT_URL or http://127.0.0.1:8080, and `api_key` to $SEARCHLIGHT_API_KEY.
    `timeout` is the longest silence, in seconds. A busy, loading or restarting daemon is tried again for
    `retry_for` seconds.
    """

    models = _blocking(routes.models)
    languages = _blocking(routes.languages)
    detect = _blocking(routes.detect)
    translate = _blocking(routes.translate)
    translate_many = _blocking(routes.translate_many)
    align = _blocking(routes.align)
    align_many = _blocking(routes.align_many)
    attention = _blocking(routes.attention)
    context = _blocking(routes.context)
    attention_many = _batched(corpus_routes.attention_many)
    explain = _blocking(routes.explain)
    explain_many = _batched(corpus_routes.explain_many)
    heads = _blocking(corpus_routes.heads)
    attend = _blocking(routes.attend)
    tokenize = _blocking(routes.tokenize)
    stream_translate = _iterated(routes.stream_translate)
    stream_attention = _iterated(routes.stream_attention)
    stream_context = _iterated(routes.stream_context)

    def __init__(
        self,
        url: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float | None = TIMEOUT,
        retry_for: float = RETRY_FOR,
    ) -> None:
        self._session = Session(url, api_key, timeout, retry_for)
        self._http = httpx.Client(**self._session.http_options)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, call: Call[T]) -> T:
        with self._session.naming_faults():
            return self._session.read(call, self._send(call))

    def _follow(self, plan: Plan[T]) -> T:
        try:
            call = next(plan)
            while True:
                try:
                    result = self._call(call)
                except Problem as problem:
                    call = plan.throw(problem)
                else:
                    call = plan.send(result)
        except StopIteration as end:
            return cast(T, end.value)

    def _gather(self, batches: Batches[R]) -> Corpus[R]:
        corpus: Corpus[R] = Corpus()
        with batches.bar() as bar:
            for results in in_order(self._follow, batches.plans, batches.concurrency):
                corpus.extend(results)
                bar.update(len(results))
        return corpus

    def _stream(self, stream: Stream[T]) -> Generator[T, None, None]:
        with self._session.naming_faults(), closing(self._send(stream)) as response:
            events = Events(stream, response)
            for line in response.iter_lines():
                yield from events.feed(line)
            events.finish()

    def _send(self, call: Call[Any] | Stream[Any]) -> httpx.Response:
        request, attempts = build_request(self._http, call), Attempts(self._session)
        while True:
            try:
                response = self._http.send(request, stream=isinstance(call, Stream))
                self._session.has_answered = True
                if response.is_success:
                    return response
                response.read()
                pause = attempts.after_refusal(response)
            except httpx.TransportError as fault:
                pause = attempts.after_fault(fault)
            time.sleep(pause)


class AsyncClient:
    """Client, for asyncio. Cancelling a call cancels its work in the daemon."""

    models = _awaited(routes.models)
    languages = _awaited(routes.languages)
    detect = _awaited(routes.detect)
    translate = _awaited(routes.translate)
    translate_many = _awaited(routes.translate_many)
    align = _awaited(routes.align)
    align_many = _awaited(routes.align_many)
    attention = _awaited(routes.attention)
    context = _awaited(routes.context)
    attention_many = _async_batched(corpus_routes.attention_many)
    explain = _awaited(routes.explain)
    explain_many = _async_batched(corpus_routes.explain_many)
    heads = _awaited(corpus_routes.heads)
    attend = _awaited(routes.attend)
    tokenize = _awaited(routes.tokenize)
    stream_translate = _async_iterated(routes.stream_translate)
    stream_attention = _async_iterated(routes.stream_attention)
    stream_context = _async_iterated(routes.stream_context)

    def __init__(
        self,
        url: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float | None = TIMEOUT,
        retry_for: float = RETRY_FOR,
    ) -> None:
        self._session = Session(url, api_key, timeout, retry_for)
        self._http = httpx.AsyncClient(**self._session.http_options)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _call(self, call: Call[T]) -> T:
        with self._session.naming_faults():
            return self._session.read(call, await self._send(call))

    async def _follow(self, plan: Plan[T]) -> T:
        try:
            call = next(plan)
            while True:
                try:
                    result = await self._call(call)
                except Problem as problem:
                    call = plan.throw(problem)
                else:
                    call = plan.send(result)
        except StopIteration as end:
            return cast(T, end.value)

    async def _gather(self, batches: Batches[R]) -> Corpus[R]:
        import asyncio  # here, since it would lengthen the start of every program that does not use it

        room = asyncio.Semaphore(batches.concurrency)

        async def run(plan: Plan[list[R | Problem]]) -> list[R | Problem]:
            async with room:
                results = await self._follow(plan)
            bar.update(len(results))
            return results

        with batches.bar() as bar:
            tasks = [asyncio.create_task(run(plan)) for plan in batches.plans]
            try:
                return Corpus(item for results in await asyncio.gather(*tasks) for item in results)
            finally:
                for task in tasks:
                    task.cancel()

    async def _stream(self, stream: Stream[T]) -> AsyncGenerator[T, None]:
        with self._session.naming_faults():
            async with aclosing(await self._send(stream)) as response:
                events = Events(stream, response)
                async for line in response.aiter_lines():
                    for event in events.feed(line):
                        yield event
                events.finish()

    async def _send(self, call: Call[Any] | Stream[Any]) -> httpx.Response:
        import asyncio

        request, attempts = build_request(self._http, call), Attempts(self._session)
        while True:
            try:
                response = await self._http.send(request, stream=isinstance(call, Stream))
                self._session.has_answered = True
                if response.is_success:
                    return response
                await response.aread()
                pause = attempts.after_refusal(response)
            except httpx.TransportError as fault:
                pause = attempts.after_fault(fault)
            await asyncio.sleep(pause)
