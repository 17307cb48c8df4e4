"""Each default limit from just under and just over, on a daemon told that it has 1 GB; then many of the
largest requests at once. Its resident memory must stay below that."""

import argparse
import asyncio
import collections
import math
import time

from traffic import TOY_T5, Daemon, Verdicts, ask_once, come_to_rest, megabytes, request

BODY, TREE, CELLS, WIDTH, OPERATIONS = 4 << 20, 64 << 20, 250_000, 4096, 10**9
BARE = {"prompt": "", "guards": False, "beam_size": 1, "max_tokens": 1}
TENSORS, PICTURE = "application/x-safetensors", "image/svg+xml"


def tokens(count):
    """A text of that many tokens, EOS included."""
    return " ".join(["cow"] * (count - 1))


def ask(route, accept="*/*", **fields):
    return request(f"/v1/{route}", BARE | fields, accept)


def forced(source, target, accept, **fields):
    fields |= {"text": tokens(source), "target_ids": [5] * target, "max_tokens": None}
    return ask("attention", accept, **fields)


def projection(size):
    ones = [[1] * 100] * size
    return request("/v1/attend", {"query": [1] * size, "keys": ones, "key_projection": ones})


def dense(value, size):
    return request(
        "/v1/attend", b'{"scores":[%s%s]}' % ((value + b",") * (size // (len(value) + 1) - 20), value)
    )


def pairs(model):
    """For each limit, its figure, a request just under it and one just over."""
    limits, maps = model["limits"], model["layers"] * model["heads"]
    longest, numbers = limits["source_tokens"], limits["reply_numbers"]
    items = math.ceil(numbers / maps / (longest - 10) ** 2)
    side, square = math.isqrt(numbers // maps // items), math.isqrt(CELLS)
    steps = min(limits["target_tokens"], int(math.isqrt(numbers // maps // 4) * 0.98))
    each = limits["request_tokens"] // limits["items"]
    everything = ["weights", "scores", "contributions", "encoder_weights"]

    def around(figure, make, under=None, over=None):
        return figure, make(under or figure), make(over or (under or figure) + 1)

    return {
        "body": around(BODY, lambda n: request("/v1/attend", b'{"scores":[1]}'.ljust(n))),
        "tree": (TREE, dense(b"0", 1 << 21), dense(b"0", BODY)),
        "items": around(limits["items"], lambda n: ask("translate", text=["Hello."] * n)),
        "sentences": around(limits["sentences"], lambda n: ask("translate", text="Hello.\n" * n)),
        "request tokens": around(
            limits["request_tokens"],
            lambda n: ask(
                "translate", text=[tokens(n)] + [tokens(each)] * (limits["items"] - 1), split="none"
            ),
            each,
        ),
        "sequence tokens": around(longest, lambda n: ask("attention", text=tokens(n))),
        "beam": around(
            limits["beam"],
            lambda n: ask("attention", text=tokens(longest), beam_size=n, min_tokens=100, max_tokens=100),
        ),
        "candidates": around(
            limits["candidates"],
            lambda n: forced(10, limits["target_tokens"], TENSORS, include=["candidates"], candidates=n),
        ),
        "edits": around(
            limits["edits"], lambda n: ask("attention", text="Hello.", edits=[{"temperature": 1}] * n)
        ),
        "reply numbers": around(
            numbers,
            lambda n: ask("attention", text=[tokens(n)] * items, include=["encoder_weights"]),
            side - 1,
            side + 1,
        ),
        "tensor file": around(
            numbers, lambda n: forced(n, n, TENSORS, include=everything), steps, int(steps * 1.04)
        ),
        "picture cells": around(CELLS, lambda n: forced(square, n, PICTURE, layers=[0], heads=[0]), square),
        "attend width": around(
            WIDTH, lambda n: request("/v1/attend", {"query": [1] * n, "keys": [[1] * n] * 100})
        ),
        "attend operations": around(OPERATIONS, projection, 3140, 3150),
    }


async def check_refusal(daemon, name, message, figure, verdicts):
    started = time.monotonic()
    status, body = await ask_once(daemon.port, message, keep=1000)
    holds = status == 413 and str(figure).encode() in body
    took = time.monotonic() - started
    verdicts.add(holds, f"{name}: {status} in {took * 1000:.0f} ms {'' if holds else body[:300]}")


async def strain(daemon, copies, verdicts):
    cases = pairs(daemon.client.get("/v1/models").json()["models"][0])
    for name, (figure, under, over) in cases.items():
        status, body = await ask_once(daemon.port, under, keep=1000)
        holds = status == 200 and b'"error":' not in body
        verdicts.add(holds, f"{name}, under {figure}: {status} {'' if holds else body[:300]}")
        await check_refusal(daemon, f"{name}, over", over, figure, verdicts)
    densest = {value.decode(): dense(value, BODY) for value in (b"{}", b"[]", b'""')}
    for value, message in densest.items():
        await check_refusal(daemon, f"a full body of {value}", message, TREE, verdicts)
    await check_refusal(
        daemon, "a full body of text", ask("translate", text="a " * (BODY // 2 - 99)), "--max-", verdicts
    )

    heaviest = ["tree", "reply numbers", "tensor file", "picture cells", "attend operations"]
    crowd = [cases[name][1] for name in heaviest] + list(densest.values())
    replies = await asyncio.gather(*(ask_once(daemon.port, message, keep=0) for message in crowd * copies))
    statuses = collections.Counter(status for status, _ in replies)
    verdicts.add(statuses[200] and set(statuses) <= {200, 413, 429}, f"all at once: {dict(statuses)}")
    await come_to_rest(daemon)
    peak = megabytes(daemon, "VmHWM")
    verdicts.add(peak < 1000, f"peak resident memory: {peak:.0f} MB; now {megabytes(daemon, 'VmRSS'):.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=4, help="of each heavy request in the crowd")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--beside", nargs="*", default=[], help="models to load too, for their weight")
    options, verdicts = parser.parse_args(), Verdicts()
    with Daemon([TOY_T5, *options.beside], "--total-memory", "1GB", "--threads", options.threads) as daemon:
        asyncio.run(strain(daemon, options.copies, verdicts))
    verdicts.end()


if __name__ == "__main__":
    main()
