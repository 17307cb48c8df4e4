"""Mixed requests to the toy models, with random disconnects, and then SIGTERM in the midst of them.

Each reply must equal the one that the same request got alone, and memory and descriptors must stay flat.
"""

import argparse
import asyncio
import collections
import os
import random
import socket
import struct

from traffic import (
    BROKEN,
    PATIENCE,
    TOY_MARIAN,
    TOY_T5,
    Connection,
    Daemon,
    Verdicts,
    ask_once,
    come_to_rest,
    megabytes,
    request,
)

CLIENTS = 16
DISCONNECTS = 0.15
GROWTH_MB = 4
CAR = {"text": "The red car is parked outside.", "target_lang": "fr"}
BEAMS = CAR | {"model": str(TOY_MARIAN)}
GUARDED = "The cow sees “Acme” 猫 {n} at https://a.example/b."

MIX = [
    (200, request("/v1/translate", CAR)),
    (200, request("/v1/translate", BEAMS | {"n_best": 2})),
    (200, request("/v1/translate", CAR | {"text": ["Hello.", "", "Thank you!"], "target_lang": "de"})),
    (200, request("/v1/translate", CAR | {"text": "The mouse sleeps. Hello.", "stream": True})),
    (200, request("/v1/translate", CAR | {"text": GUARDED, "keep": ["Acme"]})),
    (200, request("/v1/translate", CAR | {"text": "The <b>red</b> car is here.", "format": "html"})),
    (200, request("/v1/translate", CAR, "image/svg+xml")),
    (200, request("/v1/align", CAR | {"target": "La voiture rouge est garée dehors."})),
    (200, request("/v1/attention", BEAMS | {"stream": True})),
    (200, request("/v1/attention", CAR | {"include": ["candidates"], "edits": [{"mask": [1]}]})),
    (200, request("/v1/context", CAR, "application/x-safetensors")),
    (200, request("/v1/tokenize", CAR)),
    (200, request("/v1/attend", b'{"scores": [1, 2]}'.ljust(20000))),
    (200, request("/v1/models")),
    (200, request("/")),
    (400, request("/v1/translate", b'{"text": [1, {')),
    (404, request("/v1/translate", CAR | {"model": "none"})),
    (413, request("/v1/translate", CAR | {"beam_size": 99})),
]


async def leave(connection, message, chance):
    """During the upload, the computing or the reply; with a FIN or a reset."""
    moment = chance.randrange(3)
    connection.writer.write(message if moment else message[: chance.randrange(len(message))])
    if moment == 2:
        await connection.reader.read(1)
    else:
        await asyncio.sleep(chance.random() / 500)
    linger = struct.pack("ii", chance.randrange(2), 0)
    connection.writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
    connection.close()


async def client(port, turns, expected, tally, chance):
    connection = await Connection.open(port)
    try:
        for _ in turns:
            message, right = chance.choice(expected)
            if chance.random() < DISCONNECTS:
                await leave(connection, message, chance)
                tally["left"] += 1
                connection = await Connection.open(port)
            else:
                reply = await asyncio.wait_for(connection.ask(message), PATIENCE)
                tally["right" if reply == right else f"wrong ({reply[0]})"] += 1
    finally:
        connection.close()


def crowd(daemon, count, expected, tally, chance, **options):
    turns = iter(range(count))
    clients = (client(daemon.port, turns, expected, tally, chance) for _ in range(CLIENTS))
    return asyncio.gather(*clients, **options)


async def stop_under_load(daemon, expected, chance, verdicts):
    tally = collections.Counter()
    running = crowd(daemon, 100_000, expected, tally, chance, return_exceptions=True)
    while tally.total() < 100 and not running.done():
        await asyncio.sleep(0.01)
    daemon.process.terminate()
    surprises = [end for end in await running if not isinstance(end, (*BROKEN, OSError))]
    status = daemon.process.wait(PATIENCE)
    clean = status == 0 and not surprises and set(tally) <= {"right", "left", "wrong (503)"}
    verdicts.add(clean, f"SIGTERM under that load gives exit status {status} {surprises or ''}")


async def soak(daemon, options, verdicts):
    chance, tally, samples = random.Random(options.seed), collections.Counter(), []
    expected = [(message, await ask_once(daemon.port, message)) for _, message in MIX]
    assert [reply[0] for _, reply in expected] == [status for status, _ in MIX], expected
    for _ in range(5):
        await crowd(daemon, options.requests // 5, expected, tally, chance)
        await come_to_rest(daemon)
        samples.append((megabytes(daemon, "VmRSS"), len(os.listdir(f"/proc/{daemon.process.pid}/fd"))))
    memory, descriptors = zip(*samples, strict=True)
    verdicts.add(set(tally) == {"right", "left"}, f"{tally.total()} requests: {dict(tally)}")
    verdicts.add(len(set(descriptors)) == 1, f"descriptors after each fifth: {descriptors}")
    shown = ", ".join(f"{size:.1f}" for size in memory)
    verdicts.add(memory[-1] - memory[0] < GROWTH_MB, f"resident MB: {shown}", not options.sanitized)
    await stop_under_load(daemon, expected, chance, verdicts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sanitized", action="store_true", help="a sanitizer keeps freed memory")
    options, verdicts = parser.parse_args(), Verdicts()
    with Daemon([TOY_T5, TOY_MARIAN], "--threads", options.threads) as daemon:
        asyncio.run(soak(daemon, options, verdicts))
    verdicts.end()


if __name__ == "__main__":
    main()
