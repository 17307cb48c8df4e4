"""Runs the daemon for a test: `with Daemon([MODEL], "--max-items", "2") as daemon: daemon.post(...)`."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
import safetensors.numpy

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("SEARCHLIGHT_BINARY", ROOT / "build" / "searchlight")).resolve()
FIXTURES = ROOT / "tests" / "fixtures"
TOY_T5 = FIXTURES / "toy-t5"
TOY_MARIAN = FIXTURES / "toy-marian"
TOY_FIREFOX = FIXTURES / "toy-firefox-fr-en"
TOY_FIREFOX_GZIPPED = FIXTURES / "toy-firefox-en-de"  # with two vocabularies
PATIENCE = 300  # seconds; only to end a hang


def environment(extra=None):
    """This process's environment without the daemon's settings but for its kernels, and then `extra`."""
    kept = {
        name: value for name, value in os.environ.items() if not re.match("SEARCHLIGHT_(?!KERNELS$)", name)
    }
    return kept | {name: str(value) for name, value in (extra or {}).items()}


def run(*arguments, env=None, **options):
    """Runs a command that ends by itself, such as `pull` or a `serve` that must fail."""
    command = [BINARY, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(env), capture_output=True, text=True, timeout=PATIENCE, **options
    )


def parse_events(text):
    """The (name, data) pairs of a stream of server-sent events."""
    return [(name, json.loads(data)) for name, data in re.findall(r"event: (\w+)\ndata: (.*)\n\n", text)]


class Daemon:
    """`searchlight serve` on a free loopback port. It has one thread unless `flags` say otherwise."""

    def __init__(self, models=(), *flags, env=None, wait=True, prefix=()):
        self._folder = tempfile.TemporaryDirectory(prefix="searchlight-")
        self._log = Path(self._folder.name) / "log"
        self._last_log = ""
        defaults = {"SEARCHLIGHT_THREADS": 1, "XDG_DATA_HOME": self._folder.name}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*prefix, BINARY, "serve", *map(str, models), "--port", "0", *map(str, flags)],
                env=environment(defaults | (env or {})),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        try:
            found = re.search(r"http://\S+:(\d+)", self.process.stdout.readline())
            assert found, f"the daemon did not start:\n{self.log}"
            self.port = int(found[1])
            self.url = f"http://127.0.0.1:{self.port}"
            self.client = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False)
            if wait:
                self.wait_until_ready()
        except BaseException:
            self.process.kill()
            self.process.communicate()
            raise

    @property
    def log(self):
        """All that it has written to standard error."""
        return self._log.read_text(errors="replace") if self._log.exists() else self._last_log

    def wait_until_ready(self):
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            assert self.process.poll() is None, f"the daemon ended while loading:\n{self.log}"
            with contextlib.suppress(httpx.TransportError):
                if self.client.get("/ready").status_code == 200:
                    return
            time.sleep(0.02)
        raise TimeoutError(f"the daemon never became ready:\n{self.log}")

    def post(self, route, **fields):
        """The JSON reply of /v1/ROUTE, which must succeed."""
        reply = self.client.post(f"/v1/{route}", json=fields)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def refusal(self, status, route, **fields):
        """The `detail` of a request to /v1/ROUTE, which must fail with `status`."""
        reply = self.client.post(f"/v1/{route}", json=fields)
        assert reply.status_code == status, reply.text[:2000]
        assert reply.headers["content-type"] == "application/problem+json"
        return reply.json()["detail"]

    def tensors(self, route, **fields):
        """The JSON and the tensors of /v1/ROUTE's reply as safetensors, which must succeed."""
        reply = self.client.post(f"/v1/{route}", json=fields, headers={"Accept": "application/x-safetensors"})
        assert reply.status_code == 200, reply.text
        header = json.loads(reply.content[8 : 8 + int.from_bytes(reply.content[:8], "little")])
        return json.loads(header["__metadata__"]["reply"]), safetensors.numpy.load(reply.content)

    def events(self, route, **fields):
        """The (name, data) pairs that /v1/ROUTE streams."""
        reply = self.client.post(f"/v1/{route}", json=fields | {"stream": True})
        assert reply.status_code == 200, reply.text
        return parse_events(reply.text)

    def metrics(self):
        """Each sample of /metrics, by its name and labels."""
        lines = self.client.get("/metrics").text.splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def stop(self):
        """Sends SIGTERM and demands a clean exit, so that a sanitizer's report fails the test."""
        self.client.close()
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdout.close()
            self._last_log = self.log
            self._folder.cleanup()
        assert self.process.returncode == 0, f"exit status {self.process.returncode}:\n{self.log[-6000:]}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
