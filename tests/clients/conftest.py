"""One daemon with the toy models, and a scripted stand-in for failures that it will not produce."""

import asyncio
import inspect
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness import ADDITIVE, NO_ATTENTION, TOY_FIREFOX, TOY_MARIAN, TOY_T5, Daemon
from searchlight_client import AsyncClient, Client


@pytest.fixture(scope="session")
def daemon():
    with Daemon([TOY_T5, TOY_MARIAN, ADDITIVE, NO_ATTENTION]) as running:
        yield running


@pytest.fixture(scope="session")
def polyglot():
    """It reads French and English, and reaches German from French through English."""
    with Daemon([TOY_FIREFOX, TOY_T5]) as running:
        yield running


@pytest.fixture(scope="session")
def client(daemon):
    with Client(daemon.url, api_key="") as made:
        yield made


class Awaiting:
    """An AsyncClient behind a blocking face, so that one test serves both."""

    def __init__(self, runner, client):
        self.runner, self.client = runner, client

    def __getattr__(self, name):
        async def call(*args, **kwargs):
            made = getattr(self.client, name)(*args, **kwargs)
            return [event async for event in made] if inspect.isasyncgen(made) else await made

        return lambda *args, **kwargs: self.runner.run(call(*args, **kwargs))


@pytest.fixture(params=["sync", "async"])
def connect(request):
    closers = []
    with asyncio.Runner() as runner:

        def make(url, **settings):
            blocking = request.param == "sync"
            made = Client(url, **settings) if blocking else Awaiting(runner, AsyncClient(url, **settings))
            closers.append(made.close if blocking else made.aclose)
            return made

        yield make
        for close in closers:
            close()


@pytest.fixture
def scripted():
    """Starts a server whose answer(path, body) gives (status, headers, body), or None to hang up."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                server.times.append(time.monotonic())
                if reply := answer(self.path, body):
                    self.send_response(reply[0])
                    for name, value in ({"Content-Type": "application/json"} | reply[1]).items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(reply[2])

            do_GET = do_POST

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.times, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
