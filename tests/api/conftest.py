"""Daemons that the API tests share. Each starts on first use and must exit cleanly at the end."""

import pytest
from daemon import ROOT, TOY_MARIAN, TOY_T5, Daemon, run

T5_SMALL = "google-t5/t5-small"


@pytest.fixture(scope="session")
def toy_t5():
    with Daemon([TOY_T5]) as daemon:
        yield daemon


@pytest.fixture(scope="session")
def toy_marian():
    with Daemon([TOY_MARIAN]) as daemon:
        yield daemon


@pytest.fixture(scope="session")
def bundled():
    """lstm-en-fr, the default, and lstm-en-fr-fixed."""
    if not (ROOT / "models" / "lstm-en-fr" / "config.json").exists():
        pytest.skip("the bundled model lstm-en-fr is not in models/")
    with Daemon() as daemon:
        yield daemon


@pytest.fixture(scope="session")
def t5_small():
    pulled = run("pull", T5_SMALL)
    if pulled.returncode != 0:
        pytest.skip(f"{T5_SMALL} cannot be had: {pulled.stderr.strip()}")
    with Daemon([T5_SMALL]) as daemon:
        yield daemon


def pytest_configure(config):
    config.addinivalue_line("markers", "real_weights: runs t5-small, or a bundled model on many texts")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "t5_small" in item.fixturenames or "t5_small" in item.name or "[bundled" in item.name:
            item.add_marker("real_weights")
