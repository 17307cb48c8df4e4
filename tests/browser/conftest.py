"""One daemon and one Chromium for all the browser tests. Any console error fails the test that caused it."""

import contextlib
import shutil
import threading
from http.server import ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright
from viewer import FIXED, LSTM, T5, Daemon, Viewer


@pytest.fixture(scope="session")
def daemon():
    with Daemon([T5, LSTM, FIXED]) as running:
        yield running


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium")
    assert path, "install the packages in scripts/packages/browser.apt"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def new_daemon():
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Daemon(*arguments, **options))


@pytest.fixture
def new_viewer(chromium, new_daemon):
    """Daemons outlive the pages, since Chromium fetches the icon when it likes."""
    viewers = []

    def make(url, **options):
        options.setdefault("viewport", {"width": 1280, "height": 1000})
        context = chromium.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
        context.set_default_timeout(60_000)
        viewers.append(Viewer(context.new_page(), url))
        return viewers[-1]

    yield make
    for viewer in viewers:
        viewer.page.context.close()
    assert [error for viewer in viewers for error in viewer.errors] == []


@pytest.fixture
def viewer(new_viewer, daemon):
    return new_viewer(daemon.url)


@pytest.fixture
def phone(new_viewer, daemon):
    screen = {"width": 360, "height": 740}
    return new_viewer(daemon.url, viewport=screen, has_touch=True, is_mobile=True, color_scheme="dark")


@pytest.fixture
def serve():
    """Starts a web server with the given handler on another loopback port, and gives its address."""
    servers = []

    def start(handler):
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
