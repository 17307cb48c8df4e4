"""Runs the notebook, the examples of the Python pages, and the curl examples."""

import json
import re
import shlex
import subprocess

import nbformat
import pytest
from harness import COMMAND, PACKAGE, PATIENCE, ROOT, VOITURE, environment
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from searchlight_client import Attention

PAGES = [ROOT / "docs" / "python.md", PACKAGE / "README.md"]
SCRIPTS = sorted((ROOT / "clients" / "curl").glob("*.sh"))


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    assert found
    return found


@pytest.fixture
def run_cells(daemon, tmp_path, monkeypatch):
    """Runs cells in a fresh IPython, and gives the forms in which a notebook would show their values."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("SEARCHLIGHT_URL", daemon.url)
    shell = InteractiveShell.instance()
    shell.reset()
    shell.display_formatter.active_types = shell.display_formatter.format_types

    def run(cell):
        with capture_output(display=False):
            ended = shell.run_cell(cell)
        ended.raise_error()
        return shell.display_formatter.format(ended.result)[0]

    return lambda cells: [run(cell) for cell in cells]


def code_of(name):
    notebook = nbformat.read(PACKAGE / name, as_version=4)
    nbformat.validate(notebook)
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def test_the_corpus_notebook(run_cells):
    shown = run_cells(code_of("corpus.ipynb"))
    assert shown[1]["text/plain"] == "<Corpus of 500 texts, 0 failed>"
    assert "image/png" in shown[-1]


def test_the_notebook(run_cells):
    shown = run_cells(code_of("example.ipynb"))
    assert all("image/svg+xml" in forms for forms in shown[:3])
    assert shown[3]["text/plain"] == "True"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples(run_cells, page):
    examples = blocks(page, "python")
    assert len([line for line in examples[0].splitlines() if line]) == 3
    assert VOITURE in run_cells(examples)[0]["image/svg+xml"]


def test_the_readme_example(run_cells):
    assert VOITURE in run_cells(blocks(ROOT / "README.md", "python"))[0]["image/svg+xml"]


@pytest.mark.parametrize("page", [ROOT / "docs" / "command.md", PAGES[1]], ids=lambda page: page.name)
def test_command_examples(daemon, page, tmp_path):
    start = f'set -euo pipefail; searchlight-client() {{ {shlex.join(COMMAND)} "$@"; }}\n'
    for block in blocks(page, "sh"):
        assert re.search(b"0-0|La souris dort", succeed(["bash", "-c", start + block], daemon, tmp_path))


def succeed(command, daemon, folder):
    env = environment(SEARCHLIGHT_URL=daemon.url)
    ended = subprocess.run(command, cwd=folder, env=env, capture_output=True, timeout=PATIENCE)
    assert ended.returncode == 0, (ended.stdout + ended.stderr)[-2000:]
    return ended.stdout


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_curl_example(daemon, script, tmp_path):
    output = succeed([script], daemon, tmp_path).decode()
    assert f"({script.name})" in (script.parent / "README.md").read_text()
    beginnings = {
        "translate-picture": "<svg",
        "attention-stream": "event: source",
        "metrics": "# ",
        "viewer": "<!",
    }
    if script.stem == "context-tensors":
        assert (
            Attention.from_safetensors((tmp_path / "context.safetensors").read_bytes()).target.text == VOITURE
        )
    elif script.stem in beginnings:
        assert output.startswith(beginnings[script.stem])
    else:
        assert json.loads(output)
    assert script.stem == "openapi" or '"about:blank"' not in output, "an item or an event holds an error"


def test_each_route_has_a_curl_example(daemon):
    shown = {re.search(r'8080\}(\S+)"', script.read_text())[1] for script in SCRIPTS}
    routes = {path for path in daemon.client.get("/openapi.json").json()["paths"] if "{" not in path}
    assert shown >= routes >= {"/v1/translate"}
