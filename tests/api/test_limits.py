"""Each limit at its figure and just past it, and clients that hold on to the daemon."""

import contextlib
import http.client
import json
import os
import resource
import select
import time

import pytest
import wire
from daemon import TOY_MARIAN, Daemon

TEXT = {"text": "Hello."}
ENDLESS = {
    "text": "The cow sleeps. " * 4000,
    "beam_size": 16,
    "min_tokens": 250,
    "max_tokens": 250,
    "guards": False,
}
# About 12 MB of JSON, which is more than the sockets between us hold.
BULKY = {"text": ["cow " * 120] * 8, "beam_size": 1, "max_tokens": 1, "include": ["encoder_weights"]}
LIMITS = {
    "max-body-bytes": 100000,
    "max-tree-bytes": 300000,
    "max-items": 3,
    "max-sentences": 5,
    "max-beam": 6,
    "max-candidates": 7,
    "max-edits": 2,
    "max-attend-width": 9,
    "max-attend-operations": 180,
    "max-picture-cells": 50,
    "max-reply-numbers": 5000,
}


@pytest.fixture(scope="module")
def tight():
    with Daemon([TOY_MARIAN], *[f"--{name}={value}" for name, value in LIMITS.items()]) as daemon:
        yield daemon


def test_the_defaults_listed_are_those_that_the_limits_leave():
    with Daemon([TOY_MARIAN], "--max-beam=2", "--max-sequence-tokens=40") as daemon:
        defaults = daemon.client.get("/v1/models").json()["models"][0]["defaults"]
    assert (defaults["beam_size"], defaults["max_tokens"]) == (2, 40)


def count(daemon, route, status):
    return daemon.metrics().get(f'searchlight_requests_total{{route="/v1/{route}",status="{status}"}}', 0)


def is_at_rest(daemon):
    metrics = daemon.metrics()
    return (metrics["searchlight_requests_in_flight"], metrics["searchlight_memory_used_bytes"]) == (1, 0)


@pytest.mark.parametrize(
    ("limit", "route", "fields"),
    [
        ("max-items", "translate", lambda n: {"text": ["Hello."] * n}),
        ("max-sentences", "translate", lambda n: {"text": "The cow sleeps. " * n}),
        ("max-beam", "translate", lambda n: TEXT | {"beam_size": n}),
        ("max-candidates", "attention", lambda n: TEXT | {"candidates": n}),
        ("max-edits", "attention", lambda n: TEXT | {"edits": [{"temperature": 2}] * n}),
        ("max-attend-width", "attend", lambda n: {"query": [1] * n, "keys": [[1] * n]}),
        ("max-attend-operations", "attend", lambda n: {"scores": [1] * n, "values": [[1]] * n}),
    ],
)
def test_counts(tight, limit, route, fields):
    tight.post(route, **fields(LIMITS[limit]))
    assert str(LIMITS[limit]) in tight.refusal(413, route, **fields(LIMITS[limit] + 1))


def test_token_limits():
    with Daemon([TOY_MARIAN], "--max-sequence-tokens", 10, "--max-request-tokens", 30) as daemon:
        assert len(daemon.post("attention", text="cow " * 9)["source"]["ids"]) == 10
        assert "10" in daemon.refusal(413, "attention", text="cow " * 10)
        daemon.post("attention", text=["cow " * 9] * 3)
        assert "30" in daemon.refusal(413, "attention", text=["cow " * 9] * 3 + ["cow"])


def test_sizes_of_trees_replies_and_pictures(tight):
    tight.post("attend", scores=[0] * 100)
    assert "300000" in tight.refusal(413, "attend", scores=[{}] * 10000)
    assert "5000" in tight.refusal(413, "attention", text="cow " * 30, include=["encoder_weights"])
    picture = tight.client.post(
        "/v1/attention", json={"text": "cow " * 9}, headers={"Accept": "image/svg+xml"}
    )
    assert picture.status_code == 413
    assert "50" in picture.json()["detail"]


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("size", "status"), [(100000, 200), (100001, 413), (20_000_000, 413)])
def test_body_size_with_a_client_that_sends_all_before_it_reads(tight, chunked, size, status):
    body = json.dumps(TEXT).encode().ljust(size)
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", tight.port)) as client:
        client.request("POST", "/v1/translate", iter([body]) if chunked else body)
        reply = client.getresponse()
        assert reply.status == status
        assert status == 200 or "100000" in json.load(reply)["detail"]


@pytest.mark.parametrize("extra", [[], ["Expect: 100-continue"]])
def test_a_declared_size_is_refused_before_the_body_comes(tight, extra):
    connection = wire.connect(tight)
    connection.sendall(wire.head("translate", "Content-Length: 9000000000", *extra))
    assert wire.rest(connection).startswith(b"HTTP/1.1 413")


def test_the_memory_budget_covers_bodies_and_trees():
    with Daemon([TOY_MARIAN], "--max-memory", "1MiB") as daemon:
        assert "1048576" in daemon.refusal(413, "attend", scores=[0] * 100000)
        assert daemon.client.post("/v1/attend", content=b" " * 2_000_000).status_code == 413
        daemon.post("translate", **TEXT)
        wire.eventually(lambda: is_at_rest(daemon))


@pytest.mark.parametrize("padding", [0, 30, 100, 300])
def test_a_request_that_cannot_fit_even_alone_is_not_told_to_try_again(padding):
    with Daemon([TOY_MARIAN], "--max-memory", "2MB") as daemon:
        text = ("The red cow. " + " " * padding) * 4000
        assert "2000000" in daemon.refusal(413, "translate", text=text, beam_size=1, max_tokens=2)


def has_read_everything(daemon):
    """sendall returns once the kernel has the bytes, so ask the kernel what is still on its way."""
    with open("/proc/net/tcp") as table:
        rows = [line.split() for line in table][1:]
    port, established = f":{daemon.port:04X}", "01"
    return all(
        row[4] == "00000000:00000000" for row in rows if port in row[1] + row[2] and row[3] == established
    )


def test_unfinished_uploads_leave_room_for_others():
    with Daemon([TOY_MARIAN], "--max-memory", "4MiB") as daemon, contextlib.ExitStack() as stack:
        for _ in range(12):
            upload = stack.enter_context(wire.connect(daemon))
            upload.sendall(wire.head("translate", "Content-Length: 500001") + b" " * 500000)
        wire.eventually(lambda: has_read_everything(daemon))
        assert daemon.post("translate", **TEXT)["translation"] == "Bonjour."
        assert daemon.metrics()["searchlight_memory_used_bytes"] < 1.5 * 2**20
        stack.close()
        wire.eventually(lambda: is_at_rest(daemon))
        assert count(daemon, "translate", 429) >= 10


@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_leaves_cancels_its_job(toy_marian, stream):
    before = count(toy_marian, "translate", 499)
    with wire.send(toy_marian, "translate", **ENDLESS, stream=stream):
        wire.eventually(lambda: toy_marian.metrics()["searchlight_jobs_running"] == 1)
        start = toy_marian.metrics()["searchlight_target_tokens_total"]
    wire.eventually(lambda: is_at_rest(toy_marian))
    assert toy_marian.metrics()["searchlight_target_tokens_total"] - start < 4000 * 250 / 10
    assert count(toy_marian, "translate", 499) == before + 1


def test_abandoned_streams_keep_no_socket():
    fields = ENDLESS | {"text": "The cow sleeps. " * 50, "stream": True}
    with Daemon([TOY_MARIAN]) as daemon:
        folder = f"/proc/{daemon.process.pid}/fd"
        before = len(os.listdir(folder))
        for _ in range(20):
            with wire.send(daemon, "translate", **fields) as stream:
                assert stream.recv(1 << 16).startswith(b"HTTP/1.1 200")
        wire.eventually(lambda: is_at_rest(daemon))
        wire.eventually(lambda: len(os.listdir(folder)) == before)


def test_a_full_queue_gives_429_and_health_still_answers():
    fields = ENDLESS | {"text": "The cow sleeps. " * 20}
    with Daemon([TOY_MARIAN], "--max-queue", 2) as daemon, contextlib.ExitStack() as stack:
        crowd = [stack.enter_context(wire.send(daemon, "translate", **fields)) for _ in range(200)]
        first = wire.reply(select.select(crowd, [], [])[0][0])
        assert (first.status, first.headers["Retry-After"]) == (429, "1")
        assert "2" in json.load(first)["detail"]
        assert daemon.client.get("/health").status_code == 200
        stack.close()
        wire.eventually(lambda: is_at_rest(daemon))


def test_deadlines():
    flags = [f"--{name}-seconds=1" for name in ("upload", "compute", "read")]
    with Daemon([TOY_MARIAN], *flags) as daemon, wire.connect(daemon) as drip:
        half_head = wire.connect(daemon)
        half_head.sendall(b"GET /health HTTP/1.1\r\nHost: loc")
        drip.sendall(wire.head("translate", "Content-Length: 10000"))
        while not select.select([drip], [], [], 0.1)[0]:
            drip.send(b" ")
        assert b"--upload-seconds" in wire.rest(drip)
        assert wire.rest(half_head) == b""

        with wire.send(daemon, "translate", **ENDLESS, stream=True) as stream:
            assert "1 s" in daemon.refusal(504, "translate", **ENDLESS)
            assert b'event: error\ndata: {"type":"about:blank","title":"Gateway' in wire.reply(stream).read()


def test_a_reader_that_stalls_is_cut_off_and_can_tell():
    with Daemon([TOY_MARIAN], "--read-seconds", 1) as daemon:
        with wire.send(daemon, "attention", receive_buffer=4096, **BULKY) as stalled:
            wire.eventually(lambda: count(daemon, "attention", 408) == 1)
            with pytest.raises((http.client.IncompleteRead, ConnectionError)):
                wire.reply(stalled).read()
        wire.eventually(lambda: is_at_rest(daemon))


def test_a_steady_reader_earns_time_beyond_read_seconds():
    with (
        Daemon([TOY_MARIAN], "--read-seconds", 1) as daemon,
        wire.send(daemon, "attention", receive_buffer=1 << 16, **BULKY) as steady,
    ):
        reply, body = wire.reply(steady), b""
        for _ in range(6):
            body += reply.read(150_000)
            time.sleep(0.5)
        assert len(json.loads(body + reply.read())) == 8


def test_a_reader_that_stalls_gives_way_when_memory_is_short():
    with (
        Daemon([TOY_MARIAN], "--max-memory", "7MiB", "--read-seconds", 3600) as daemon,
        wire.send(daemon, "attention", receive_buffer=4096, **BULKY),
    ):
        wire.eventually(lambda: count(daemon, "attention", 408) == 1)
        assert len(daemon.post("attention", **BULKY)) == 8


def test_idle_connections_are_closed_in_time():
    with Daemon([TOY_MARIAN], "--idle-seconds", 1) as daemon:
        assert wire.rest(wire.connect(daemon)) == b""


def test_thousands_of_idle_connections_starve_no_one():
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if hard < 2500:
        pytest.skip("2,000 idle connections need a higher limit on open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 4096), hard))
    with Daemon([TOY_MARIAN], prefix=["prlimit", "--nofile=256:"]) as daemon, contextlib.ExitStack() as stack:
        for _ in range(2000):
            stack.enter_context(wire.connect(daemon))
        wire.eventually(lambda: daemon.metrics()["searchlight_connections"] > 2000)
        assert daemon.post("translate", **TEXT)["translation"] == "Bonjour."
        stack.close()
        wire.eventually(lambda: daemon.metrics()["searchlight_connections"] == 1)


def test_past_the_limit_the_longest_idle_connection_makes_way():
    with Daemon([TOY_MARIAN], "--max-connections", 8) as daemon, contextlib.ExitStack() as stack:
        stack.enter_context(wire.send(daemon, "translate", **ENDLESS))
        wire.eventually(lambda: daemon.metrics()["searchlight_jobs_running"] == 1)
        idle = [stack.enter_context(wire.connect(daemon)) for _ in range(100)]
        with wire.send(daemon, "translate", **TEXT) as newcomer:
            assert wire.reply(newcomer).status == 200
        assert wire.rest(idle[0]) == b""
        assert daemon.metrics()["searchlight_jobs_running"] == 1
