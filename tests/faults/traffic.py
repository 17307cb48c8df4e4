"""What the fault scripts share. The client is lean because it has the same cores as the daemon."""

import asyncio
import json
import multiprocessing
import re
import sys
import time
from multiprocessing.connection import Connection as Pipe
from pathlib import Path
from typing import Self

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

from daemon import PATIENCE, TOY_MARIAN, TOY_T5, Daemon  # noqa: E402

__all__ = ["PATIENCE", "TOY_MARIAN", "TOY_T5", "Daemon"]

BROKEN = (ConnectionError, asyncio.IncompleteReadError)


def request(path, body=None, accept="*/*"):
    """The bytes of a GET, or of a POST of `body`, which is bytes or anything that JSON can hold."""
    if body is None:
        return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
    body = body if isinstance(body, bytes) else json.dumps(body, separators=(",", ":")).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAccept: {accept}\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n".encode() + body


def bulky(size_mb: int) -> bytes:
    """A request that is cheap to compute, and whose reply has about that many megabytes."""
    projections = {"key_projection": [[0.7]] * 1000, "query_projection": [[1]] * 1000}
    return request("/v1/attend", {"query": [1], "keys": [[0.123456]] * (90 * size_mb), **projections})


class Connection:
    @classmethod
    async def open(cls, port):
        self = cls()
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        return self

    async def ask(self, message, keep=None):
        """The status and the body, or about its first `keep` bytes. A reply that is cut short raises."""
        self.writer.write(message)
        head = await self.reader.readuntil(b"\r\n\r\n")
        body = bytearray()
        async for part in self._parts(head):
            if keep is None or len(body) < keep:
                body += part
        return int(head[9:12]), bytes(body)

    async def _parts(self, head):
        if stated := re.search(rb"(?i)content-length: (\d+)", head):
            yield await self.reader.readexactly(int(stated[1]))
            return
        while size := int(await self.reader.readuntil(b"\r\n"), 16):
            yield (await self.reader.readexactly(size + 2))[:-2]
        await self.reader.readexactly(2)

    def close(self):
        self.writer.transport.abort()


async def ask_once(port, message, keep=None):
    connection = await Connection.open(port)
    try:
        return await connection.ask(message, keep)
    finally:
        connection.close()


class Watch:
    """Repeats a request from a process of its own, which does not wait its turn among the clients.
    Afterwards it has the `slowest` time, in seconds, and the `statuses`."""

    def __init__(self, daemon: Daemon, message: bytes, pause: float = 0.05) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        # A forked child would hold the clients' sockets open after they have left.
        self._process = multiprocessing.get_context("spawn").Process(
            target=self._repeat, args=(daemon.port, message, pause, theirs), daemon=True
        )
        self._process.start()
        theirs.close()
        self._pipe.recv()

    @staticmethod
    def _repeat(port: int, message: bytes, pause: float, pipe: Pipe) -> None:
        pipe.send("started")
        slowest, statuses = 0.0, set()
        with asyncio.Runner() as runner:
            while not pipe.poll(pause):
                started = time.monotonic()
                statuses.add(runner.run(ask_once(port, message))[0])
                slowest = max(slowest, time.monotonic() - started)
        pipe.send((slowest, statuses))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pipe.send("stop")
        self.slowest, self.statuses = self._pipe.recv()
        self._process.join()


def processor_seconds(daemon: Daemon) -> float:
    return daemon.metrics()["process_cpu_seconds_total"]


def megabytes(daemon, field):
    """VmRSS, the resident memory now, or VmHWM, its peak."""
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024 / 1e6


async def come_to_rest(daemon):
    """Waits until the daemon holds nothing but the request that asks it."""
    names = ["requests_in_flight", "connections", "memory_used_bytes", "jobs_running", "jobs_waiting"]
    for _ in range(600):
        metrics = daemon.metrics()
        held = {name: metrics[f"searchlight_{name}"] for name in names}
        if list(held.values()) == [1, 1, 0, 0, 0]:
            return
        await asyncio.sleep(0.1)
    raise AssertionError(f"a minute after its last client left, the daemon still has {held}")


class Verdicts:
    """Prints each finding, and ends the script with a failure if any does not hold."""

    def __init__(self):
        self.failures = 0

    def add(self, holds, finding, judged=True):
        self.failures += judged and not holds
        print(f"{'not judged' if not judged else 'ok' if holds else 'FAILED':<10} {finding}", flush=True)

    def end(self):
        sys.exit(1 if self.failures else 0)
