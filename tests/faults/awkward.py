"""A seeded crowd of awkward requests, some of whose clients leave, must hold up nobody else."""

import argparse
import asyncio
import collections
import itertools
import random
import time

from awkward_requests import KINDS, SENTENCE, draw
from traffic import (
    PATIENCE,
    Connection,
    Daemon,
    Verdicts,
    Watch,
    ask_once,
    bulky,
    come_to_rest,
    megabytes,
    processor_seconds,
    request,
)

FRENCH = {"target_lang": "fr"}
CLIENTS, BUDGET_MB, SPARE_MB = 4, 400, 100
LEAVING = 0.3  # of the clients
STEADY_RATE, STEADY_REPLY_MB = 100_000, 26
LOOK = 0.1  # seconds


async def ask_or_leave(daemon: Daemon, message: bytes, patience: float) -> tuple[int, bytes] | None:
    try:
        return await asyncio.wait_for(ask_once(daemon.port, message), patience)
    except TimeoutError:
        return None


def fault_of(message: bytes, status: int, body: bytes) -> str | None:
    is_libre_limit = status == 400 and message.startswith(b"POST /translate ") and b"limit" in body
    if status not in (200, 413, 429) and not is_libre_limit:
        return f"status {status}: {body[:200]!r}"
    return (
        f"{len(body) / 1e6:.0f} MB for {len(message)} bytes"
        if len(body) >= 32e6 + 16 * len(message)
        else None
    )


async def crowd(daemon: Daemon, options: argparse.Namespace, verdicts: Verdicts) -> None:
    """A timed crowd leaves when its seconds are up. An untimed one sends all its requests."""
    seeded, outcomes, faults = random.Random(options.seed), collections.Counter[int | str](), []
    turns = iter(range(options.requests)) if options.untimed else itertools.count()
    end = time.monotonic() + (PATIENCE if options.untimed else options.seconds)

    async def client() -> None:
        for _ in turns:
            name, message = draw(seeded, FRENCH)
            leaves, soon = seeded.random() < LEAVING, seeded.random() ** 3
            if (left := end - time.monotonic()) <= 0 and not options.untimed:
                return
            reply = await ask_or_leave(daemon, message, soon if leaves else left)
            outcomes[reply[0] if reply else "left"] += 1
            if reply and (fault := fault_of(message, *reply)):
                faults.append(f"{name}: {fault}")
            elif not reply and not leaves and options.untimed:
                faults.append(f"{name}: no reply")

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    for fault in faults:
        verdicts.add(False, fault)
    verdicts.add(outcomes[200] > 0 and not faults, f"statuses and sizes of replies: {dict(outcomes)}")


async def seconds_until_idle(daemon: Daemon) -> float:
    """Goes by the processor's time too, since work that no job counts is still work."""
    started = time.monotonic()
    while True:
        idle_since, used = time.monotonic(), processor_seconds(daemon)
        await asyncio.sleep(LOOK)
        if processor_seconds(daemon) - used < LOOK / 4 and not daemon.metrics()["searchlight_jobs_running"]:
            return idle_since - started


async def leave_each(daemon: Daemon, timed: bool, verdicts: Verdicts) -> None:
    """One at a time, so that the work that goes on can only be that client's."""
    lingered = {}
    for name, kind in KINDS.items():
        message = kind.message(kind.largest, FRENCH)
        if not (reply := await ask_or_leave(daemon, message, 0.3)):
            lingered[name] = await seconds_until_idle(daemon)
        elif fault := fault_of(message, *reply):
            verdicts.add(False, f"{name}: {fault}")
    worst = sorted(lingered, key=lingered.__getitem__, reverse=True)[:3]
    named = "; ".join(f"{name} {lingered[name]:.2f} s" for name in worst)
    holds = bool(worst) and lingered[worst[0]] <= 2
    verdicts.add(holds, f"{len(lingered)} clients left, and work went on longest for: {named}", timed)


async def read_steadily(daemon: Daemon, until: asyncio.Future[None]) -> bool:
    """Whether a large reply comes whole to a client that reads it slowly for a while, and then quickly."""
    connection = await Connection.open(daemon.port)
    connection.writer.write(bulky(STEADY_REPLY_MB).replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
    reply = bytearray(await connection.reader.readexactly(1))
    started = time.monotonic()
    try:
        while part := await connection.reader.read(1 << 14):
            reply += part
            if not until.done():
                await asyncio.sleep(started + len(reply) / STEADY_RATE - time.monotonic())
    except ConnectionError:
        return False
    finally:
        connection.close()
    return reply.startswith(b"HTTP/1.1 200") and reply.removesuffix(b"0\r\n\r\n").rstrip().endswith(b"}")


async def strain(daemon: Daemon, impatient: Daemon, options: argparse.Namespace, verdicts: Verdicts) -> None:
    timed, at_rest = not options.untimed, megabytes(daemon, "VmRSS")
    with Watch(daemon, request("/health")) as health:
        with Watch(daemon, request("/v1/translate", FRENCH | {"text": SENTENCE}), 0.3) as short:
            crowding = asyncio.create_task(crowd(daemon, options, verdicts))
            whole = await read_steadily(impatient, crowding)
            await crowding
        await come_to_rest(daemon)
        await leave_each(daemon, timed, verdicts)
    await come_to_rest(daemon)
    for name, watch, most in (("/health", health, 0.5), ("a short translation", short, 3)):
        verdicts.add(watch.statuses == {200}, f"{name} gave {watch.statuses}")
        verdicts.add(watch.slowest <= most, f"{name} took at most {watch.slowest:.2f} s of {most}", timed)
    verdicts.add(whole, f"a reader at {STEADY_RATE // 1000} kB/s, past --read-seconds, got it all", timed)
    grown = megabytes(daemon, "VmHWM") - at_rest
    finding = f"resident memory grew by {grown:.0f} MB from {at_rest:.0f}, with a budget of {BUDGET_MB}"
    verdicts.add(grown <= BUDGET_MB + SPARE_MB, finding)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=25, help="of the crowd")
    parser.add_argument("--untimed", action="store_true", help="on a busy machine, judge no time")
    parser.add_argument("--requests", type=int, default=30, help="in an untimed crowd")
    options, verdicts = parser.parse_args(), Verdicts()
    with (
        Daemon([options.model], "--threads", options.threads, "--max-memory", f"{BUDGET_MB}MB") as daemon,
        Daemon([], "--read-seconds", 1) as impatient,
    ):
        asyncio.run(strain(daemon, impatient, options, verdicts))
    verdicts.end()


if __name__ == "__main__":
    main()
