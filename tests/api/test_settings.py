"""Settings: their three sources, their errors, and their documentation."""

import json
import re

import pytest
from daemon import ROOT, TOY_MARIAN, TOY_T5, Daemon, run


def limits_of(daemon):
    return daemon.client.get("/v1/models").json()["models"][0]["limits"]


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path):
    file = tmp_path / "settings.json"
    settings = {
        "version": 1,
        "models": [str(TOY_T5)],
        "max_items": 1,
        "max_beam": 2,
        "Max-Edits": 3,
        "port": None,
    }
    file.write_text(
        "\ufeff" + json.dumps(settings | {"cors_origin": ["https://file.example"]}, indent=1), newline="\r\n"
    )
    env = {
        "SEARCHLIGHT_CONFIG": file,
        "SEARCHLIGHT_MAX_ITEMS": 11,
        "SEARCHLIGHT_MAX_BEAM": " 12\r",
        "SEARCHLIGHT_MAX_EDITS": "",
        "SEARCHLIGHT_CORS_ORIGIN": "https://one.example, https://two.example",
    }
    with Daemon([], "--max-items=21", env=env) as daemon:
        limits = limits_of(daemon)
        assert (limits["items"], limits["beam"], limits["edits"]) == (21, 12, 3)
        for name, status in [("one", 200), ("two", 200), ("file", 403)]:
            assert (
                daemon.client.get("/health", headers={"Origin": f"https://{name}.example"}).status_code
                == status
            )


@pytest.mark.parametrize(
    ("text", "size"), [("4096", 4096), ("2kB", 2000), ("2K", 2048), ("1.5 MiB", 1572864), ("1gb", 10**9)]
)
def test_sizes(text, size):
    with Daemon([TOY_MARIAN], "--max-body-bytes", text) as daemon:
        assert limits_of(daemon)["body_bytes"] == size


def test_the_budget_is_half_of_what_the_weights_leave():
    with Daemon([TOY_MARIAN], "--total-memory", "1GB") as daemon:
        assert 0.49e9 < daemon.metrics()["searchlight_memory_limit_bytes"] < 0.5e9


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--prot", "1"], "--prot is not a flag"),
        (["-"], "- is not a flag"),
        (["--port"], "--port needs a value"),
        (["--api-key", "--port", "1"], "--api-key needs a value"),
        (["--api-key", " "], "--api-key is empty"),
        (["--port", "65536"], "from 0 to 65535"),
        (["--port", "80x"], 'not "80x"'),
        (["--max-items", "1.000"], "whole number"),
        (["--max-items", "1,000"], "whole number"),
        (["--max-items", "0"], "from 1"),
        (["--max-memory", "1XB"], "64MiB"),
        (["--precision", "half"], "float32|int8"),
        (["--cors-origin", "example.org"], "https://example.org"),
        (["--cors-origin", "https://example.org/app"], "no path"),
        (["--allow-host", "http://example.org"], "like example.org"),
        (["--config", "/no/such.json"], "/no/such.json: No such file"),
    ],
)
def test_bad_flags(arguments, expected):
    ended = run("serve", *arguments)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1)
    assert expected in ended.stderr


def test_a_bad_variable_is_named():
    assert "SEARCHLIGHT_THREADS must be" in run("serve", env={"SEARCHLIGHT_THREADS": "all"}).stderr


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('{"port": 1,\n}', "line 2"),
        ("[]", "one JSON object"),
        ('{"prot": 1}', '"prot" is not a setting'),
        ('{"config": "other.json"}', '"config" is not a setting'),
        ('{"version": 2, "new": 1}', "later release"),
        ('{"port": [1]}', "must be a number"),
        ('{"port": 1.5}', "whole number"),
        ('{"api_key": 1234}', "must be a string"),
        ('{"models": [1]}', "array of strings"),
        ('{"max_beam": 1, "max-beam": 2}', "set twice"),
    ],
)
def test_bad_files(tmp_path, content, expected):
    file = tmp_path / "settings.json"
    file.write_text(content)
    ended = run("serve", "--config", file)
    assert ended.returncode == 2
    assert str(file) in ended.stderr
    assert expected in ended.stderr


def test_the_example_file_works():
    with Daemon([TOY_MARIAN], "--config", ROOT / "config" / "searchlight.json") as daemon:
        assert daemon.metrics()["searchlight_memory_limit_bytes"] == 512 * 2**20


def test_every_setting_is_documented_with_its_default():
    helped = dict(re.findall(r"^  (--[a-z-]+) .*?(?:\[(\S+)\])?$", run("--help").stdout, re.MULTILINE))
    page = (ROOT / "docs" / "settings.md").read_text()
    documented = dict(re.findall(r"^\| `(--[a-z-]+)` \| (?:`(\S+)`)?", page, re.MULTILINE))
    assert helped["--port"] == "8080"
    assert documented == helped
