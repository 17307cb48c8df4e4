"""Requests side by side: the same bytes as alone, and no work for a client that has left."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from daemon import FIXTURES, PATIENCE, TOY_MARIAN, TOY_T5, Daemon

MODELS = [TOY_T5, TOY_MARIAN, FIXTURES / "recurrent-dot"]
TEXTS = [
    "The red car is parked outside.",
    "A cow sees the green house! The mouse sleeps. Hello.",
    "A quiet woman parked the blue school outside 7",
    "Good night",
    "The school likes 42.",
]


def mixed_requests(daemon):
    models = [model["id"] for model in daemon.client.get("/v1/models").json()["models"]]
    for index in range(64):
        route = ("translate", "attention", "context", "align")[index % 4]
        body = {"model": models[index % len(models)], "text": TEXTS[index % 5]}
        body |= {"target_lang": "fr"} if index % len(models) == 0 else {}
        body |= {"target": "La souris dort."} if route == "align" else {"beam_size": 1 + index % 7 // 2}
        body |= {"include": ["scores", "weights", "contributions"]} if index % 8 == 1 else {}
        yield f"/v1/{route}", body


def replies(daemon, clients):
    def ask(request):
        reply = daemon.client.post(request[0], json=request[1])
        assert reply.status_code == 200, reply.text
        return reply.content

    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(ask, mixed_requests(daemon)))


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_a_reply_is_the_same_alone_in_a_crowd_and_on_two_threads(precision):
    with Daemon(MODELS, "--precision", precision) as daemon:
        alone = replies(daemon, 1)
        assert replies(daemon, 64) == alone
    with Daemon(MODELS, "--precision", precision, "--threads", 2) as daemon:
        assert replies(daemon, 1) == alone
        assert replies(daemon, 64) == alone


def counter(daemon, name):
    (value,) = (value for key, value in daemon.metrics().items() if key.endswith(name))
    return value


def test_a_stream_starts_early_and_a_client_that_leaves_ends_the_work():
    sentences, length = 4000, 250
    body = {"text": "Hello. " * sentences, "min_tokens": length, "max_tokens": length, "guards": False}
    with Daemon([TOY_MARIAN]) as daemon:
        with daemon.client.stream("POST", "/v1/translate", json=body | {"stream": True}) as reply:
            lines = reply.iter_lines()
            assert next(lines) == "event: sentence"
            assert counter(daemon, "jobs_running") > 0
        deadline = time.monotonic() + PATIENCE
        while counter(daemon, "jobs_running") and time.monotonic() < deadline:
            time.sleep(0.02)
        assert counter(daemon, "target_tokens_total") < sentences * length / 2
