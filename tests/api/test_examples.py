"""Runs every curl example of the README and the docs, against what a bare scripts/serve would serve."""

import re
import subprocess

import pytest
from conftest import T5_SMALL
from daemon import PATIENCE, ROOT, Daemon, run

pytestmark = pytest.mark.real_weights

ADDRESS = re.compile(r"\b(?:localhost|127\.0\.0\.1):8080\b")
# It ends at a line's end that is neither escaped nor inside quotes.
COMMAND = re.compile(r"""^ *(?:\$ )?(curl (?:'[^']*'|"[^"]*"|\\\n|[^\n'"])*)""", re.MULTILINE)
STRICT = """set -euo pipefail; curl() { command curl --fail-with-body -sS --noproxy '*' "$@"; }; """

EXAMPLES = [
    pytest.param(found[1], id=f"{page.name}:{text.count(chr(10), 0, found.start()) + 1}")
    for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
    for text in [page.read_text()]
    for found in COMMAND.finditer(text)
]


@pytest.fixture(scope="module")
def served():
    pulled = run("pull", T5_SMALL)
    if pulled.returncode != 0:
        pytest.skip(f"{T5_SMALL} cannot be had: {pulled.stderr.strip()}")
    bundled = sorted(config.parent.name for config in ROOT.glob("models/lstm-*/config.json"))
    with Daemon([T5_SMALL, *bundled]) as daemon:
        yield daemon, [T5_SMALL, *bundled]


def test_the_examples_are_found():
    routes = {route for example in EXAMPLES for route in re.findall(r"/v1/(\w+)", example.values[0])}
    assert routes == {
        "translate",
        "align",
        "attention",
        "context",
        "explain",
        "heads",
        "attend",
        "tokenize",
        "models",
    }


@pytest.mark.parametrize("command", EXAMPLES)
def test_example(served, command, tmp_path):
    daemon, models = served
    if not ADDRESS.search(command):
        pytest.skip("it does not call the daemon's default address")
    for model in set(re.findall(r'"model": *"([^"]+)"', command)) - set(models):
        pytest.skip(f"it needs the model {model}")
    script = STRICT + ADDRESS.sub(f"127.0.0.1:{daemon.port}", command)
    ended = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, timeout=PATIENCE)
    output = ended.stdout + b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert ended.returncode == 0, (ended.stderr + output)[:2000]
    assert output
    assert b'"about:blank"' not in output, "an item or an event holds an error"
