"""Two daemons behind a real HAProxy, with the configuration that the Compose file uses, all on loopback."""

import collections
import contextlib
import http.client
import json
import os
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import wire
import yaml
from daemon import PATIENCE, ROOT, TOY_MARIAN, Daemon, parse_events

FOLDER = ROOT / "docker" / "replicas"
COMPOSE = yaml.safe_load((FOLDER / "compose.yaml").read_text())["services"]
DRAIN_DELAY = COMPOSE["replica-a"]["environment"]["SEARCHLIGHT_DRAIN_DELAY"]
CLIENTS = 6
ANSWERED = 'searchlight_requests_total{route="/v1/translate",status="200"}'
SHORT = json.dumps({"text": "The mouse sleeps."})
# The last is more than HAProxy can keep for a second try.
BODIES = [SHORT, json.dumps({"text": "The mouse sleeps.", "stream": True}), SHORT.ljust(100_000)]


class Site:
    def __init__(self, folder, stack):
        self.stack = stack
        self.replicas = [self.start(0), self.start(0)]
        self.pem = folder / "tls.pem"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
        names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "-"]
        self.pem.write_bytes(subprocess.run([*make.split(), *names], capture_output=True, check=True).stdout)
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        resolver = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))  # never asked
        resolver.bind(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        env = {
            "LISTEN": f"fd@{listener.fileno()}",
            "TLS_PEM": str(self.pem),
            "RESOLVER": f"127.0.0.1:{resolver.getsockname()[1]}",
            "REPLICA_A": f"127.0.0.1:{self.replicas[0].port}",
            "REPLICA_B": f"127.0.0.1:{self.replicas[1].port}",
        }
        assert set(env) == set(COMPOSE["proxy"]["environment"])
        command = ["/usr/sbin/haproxy", "-f", FOLDER / "haproxy.cfg"]
        proxy = subprocess.Popen(command, env=os.environ | env, pass_fds=[listener.fileno()])
        stack.callback(proxy.wait)
        stack.callback(proxy.kill)
        listener.close()

    def start(self, port):
        replica = Daemon([TOY_MARIAN], "--port", port, "--drain-delay", DRAIN_DELAY)
        self.stack.callback(replica.process.communicate)
        self.stack.callback(replica.process.kill)
        return replica

    def connect(self):
        context = ssl.create_default_context(cafile=self.pem)
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=context, timeout=PATIENCE)

    def wait_for_traffic(self):
        before = [replica.metrics().get(ANSWERED, 0) for replica in self.replicas]
        for replica, count in zip(self.replicas, before, strict=True):
            wire.eventually(lambda r=replica, n=count: r.metrics().get(ANSWERED, 0) > n + 50)


@pytest.fixture
def site(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Site(tmp_path, stack)


def outcome(connection, body):
    try:
        connection.request("POST", "/v1/translate", body)
        reply = connection.getresponse()
        text = reply.read().decode()
    except (OSError, http.client.HTTPException) as error:
        connection.close()
        return type(error).__name__
    if reply.status != 200:
        return reply.status
    last = parse_events(text)[-1][1] if "stream" in body else json.loads(text)
    return last.get("translation")


@contextlib.contextmanager
def load(site):
    """Gives a count of the outcomes, filled in at the end."""
    tally, done = collections.Counter(), threading.Event()

    def client(body):
        with contextlib.closing(site.connect()) as connection:
            return [outcome(connection, body) for _ in iter(done.is_set, True)]

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(client, [BODIES[i % len(BODIES)] for i in range(CLIENTS)])
        try:
            site.wait_for_traffic()
            yield tally
        finally:
            done.set()
    tally.update(item for outcomes in clients for item in outcomes)
    print(dict(tally))


def test_a_rolling_restart_loses_nothing(site):
    with load(site) as tally:
        for index, replica in enumerate(site.replicas):
            replica.process.terminate()
            assert replica.process.wait(PATIENCE) == 0
            site.replicas[index] = site.start(replica.port)
            site.wait_for_traffic()
    assert set(tally) == {"La souris dort."}


def test_a_killed_replica_loses_at_most_what_it_held(site):
    with load(site) as tally:
        victim = site.replicas.pop()
        victim.process.kill()
        victim.process.wait()
        site.wait_for_traffic()
        site.replicas.append(site.start(victim.port))
        site.wait_for_traffic()
    # Each client has one request under way, and the third of them with short, whole replies are tried again.
    assert tally.total() - tally["La souris dort."] <= CLIENTS * 2 // 3


def test_the_viewer_is_public_and_the_metrics_are_not(site):
    for path, status in [("/", 200), ("/metrics", 404), ("/metric%73?x", 404)]:
        with contextlib.closing(site.connect()) as connection:
            connection.request("GET", path)
            assert connection.getresponse().status == status


def test_a_client_that_leaves_the_proxy_cancels_its_job(site):
    def running():
        return sum(replica.metrics()["searchlight_jobs_running"] for replica in site.replicas)

    endless = {"text": "The cow sleeps. " * 3000, "beam_size": 16, "min_tokens": 250, "max_tokens": 250}
    with contextlib.closing(site.connect()) as connection:
        connection.request("POST", "/v1/translate", json.dumps(endless))
        wire.eventually(lambda: running() == 1)
    wire.eventually(lambda: any("status=499" in replica.log for replica in site.replicas))
    wire.eventually(lambda: running() == 0)
