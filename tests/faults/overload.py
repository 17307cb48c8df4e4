"""Finds the daemon's peak rate, offers it ten times that, then sets idle and slow clients on it."""

import argparse
import asyncio
import collections
import contextlib
import resource
import socket
import time

from traffic import Connection, Daemon, Verdicts, Watch, bulky, come_to_rest, megabytes, request

BUDGET_MB = 200
FACTOR, CLIENTS, MOST_CONNECTIONS = 10, 64, 2000
IDLE, DRIPPING, STALLED = 2000, 200, 10
SENTENCES = [
    "The red car is parked outside the house of my parents.",
    "She told me that the train would leave early in the morning.",
    "We have never seen so many people in this small town.",
    "Could you please tell me where the nearest station is?",
]
JOB = request("/v1/translate", {"text": " ".join(SENTENCES), "target_lang": "fr"})
BULKY = bulky(9)


@contextlib.contextmanager
def health_watched(daemon, verdicts, timed):
    with Watch(daemon, request("/health")) as health:
        yield
    verdicts.add(health.statuses == {200}, f"/health gave {health.statuses}")
    finding = f"/health, on a new connection, took at most {health.slowest * 1000:.0f} ms"
    verdicts.add(health.slowest <= 0.1, finding, timed)


async def token_rate(daemon, seconds):
    """Target tokens a second, after a fifth of the time to settle. Also the most of the budget in use."""
    await asyncio.sleep(seconds / 5)
    started, samples = time.monotonic(), [await asyncio.to_thread(daemon.metrics)]
    while time.monotonic() - started < seconds * 4 / 5:
        await asyncio.sleep(0.2)
        samples.append(await asyncio.to_thread(daemon.metrics))
    tokens = samples[-1]["searchlight_target_tokens_total"] - samples[0]["searchlight_target_tokens_total"]
    return tokens / (time.monotonic() - started), max(s["searchlight_memory_used_bytes"] for s in samples)


async def closed_loop(daemon, seconds):
    """Each client asks again as soon as it has its reply."""
    statuses = collections.Counter()

    async def client():
        connection = await Connection.open(daemon.port)
        while not measuring.done():
            status, _ = await connection.ask(JOB)
            statuses[status] += 1
        connection.close()

    measuring = asyncio.create_task(token_rate(daemon, seconds))
    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return measuring.result()[0], statuses


async def open_loop(daemon, seconds, rate):
    """Requests come at `rate`, whatever becomes of them."""
    statuses, free, asking = collections.Counter(), [], set()

    async def ask():
        connection = free.pop() if free else await Connection.open(daemon.port)
        status, _ = await connection.ask(JOB)
        statuses[status] += 1
        free.append(connection)

    measuring = asyncio.create_task(token_rate(daemon, seconds))
    started, sent = time.monotonic(), 0
    while not measuring.done():
        while sent < (time.monotonic() - started) * rate and sent - statuses.total() < MOST_CONNECTIONS:
            asking.add(asyncio.create_task(ask()))
            sent += 1
        await asyncio.sleep(0.01)
    offered = sent / (time.monotonic() - started)
    await asyncio.gather(*asking)
    for connection in free:
        connection.close()
    return *measuring.result(), offered, statuses


@contextlib.asynccontextmanager
async def slow_clients(daemon):
    def connect(message):
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port)))
        connection.sendall(message)
        return connection

    async def drip():
        while True:
            for connection in dripping:
                with contextlib.suppress(ConnectionError):  # past --upload-seconds
                    connection.send(b" ")
            await asyncio.sleep(1)

    with contextlib.ExitStack() as stack:
        for connection in [connect(BULKY) for _ in range(STALLED)]:
            assert connection.recv(12) == b"HTTP/1.1 200"
        for _ in range(IDLE):
            connect(b"")
        dripping = [connect(request("/v1/translate", b" " * 10000)[:200]) for _ in range(DRIPPING)]
        task = asyncio.create_task(drip())
        yield
        task.cancel()


async def strain(daemon, seconds, timed, verdicts):
    at_rest = megabytes(daemon, "VmRSS")
    peak, statuses = await closed_loop(daemon, seconds / 3)
    await come_to_rest(daemon)
    capacity = peak / (daemon.metrics()["searchlight_target_tokens_total"] / statuses[200])
    verdicts.add(set(statuses) == {200}, f"peak: {capacity:.1f} requests and {peak:.0f} tokens a second")

    with health_watched(daemon, verdicts, timed):
        rate, used, offered, statuses = await open_loop(daemon, seconds, FACTOR * capacity)
    verdicts.add(offered >= 0.95 * FACTOR * capacity, f"offered {offered / capacity:.1f} times that", timed)
    verdicts.add(set(statuses) == {200, 429}, f"statuses: {dict(statuses)}")
    verdicts.add(rate >= 0.8 * peak, f"overloaded, it runs at {rate / peak:.0%} of its peak", timed)
    grown = megabytes(daemon, "VmHWM") - at_rest
    finding = f"of {BUDGET_MB} MB, {used / 1e6:.0f} were counted; resident memory grew by {grown:.0f}"
    verdicts.add(max(used / 1e6, grown) <= BUDGET_MB, finding)
    await come_to_rest(daemon)

    with health_watched(daemon, verdicts, timed):
        async with slow_clients(daemon):
            rate, statuses = await closed_loop(daemon, seconds / 3)
    beside = f"beside {IDLE} idle, {DRIPPING} dripping and {STALLED} stalled clients"
    verdicts.add(set(statuses) == {200}, f"{beside}: {dict(statuses)}")
    verdicts.add(rate >= 0.8 * peak, f"it then runs at {rate / peak:.0%} of its peak", timed)
    await come_to_rest(daemon)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="of overload; the rest adds two thirds")
    parser.add_argument("--model", default="lstm-en-fr")
    parser.add_argument("--threads", type=int, default=1, help="leave a core for the clients")
    parser.add_argument("--untimed", action="store_true", help="on a busy machine, judge no time or rate")
    options, verdicts = parser.parse_args(), Verdicts()
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    with Daemon([options.model], "--threads", options.threads, "--max-memory", f"{BUDGET_MB}MB") as daemon:
        asyncio.run(strain(daemon, options.seconds, not options.untimed, verdicts))
    verdicts.end()


if __name__ == "__main__":
    main()
