"""Holds the daemon to its OpenAPI description: `pytest tests/schema`, with schemathesis installed."""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "api"))
from daemon import FIXTURES, PATIENCE, ROOT, TOY_MARIAN, TOY_T5, Daemon, parse_events

SCHEMA = json.loads((ROOT / "config" / "openapi.json").read_text())
EXAMPLES = [
    pytest.param(path, example["value"], id=f"{path}-{name}")
    for path, item in SCHEMA["paths"].items()
    if "post" in item
    for name, example in item["post"]["requestBody"]["content"]["application/json"]["examples"].items()
]
INCLUDES = SCHEMA["components"]["schemas"]["InspectRequest"]["properties"]["include"]["items"]["enum"]
T5 = {"model": "toy-t5", "target_lang": "fr"}  # which has every capture
# Replies that random requests seldom reach.
RARE = [
    ("/v1/attention", {"text": "A cow", "include": INCLUDES, **T5, "edits": [{"mask": [0]}]}),
    ("/v1/context", {"text": "A cow", "include": INCLUDES, **T5, "stream": True}),
    ("/v1/attention", {"text": ["cow " * 300, ""]}),
    ("/v1/translate", {"text": ["", "42", "Hello ☃ “cow”."]}),
    ("/v1/translate", {"text": "the red car is here.", "model": str(FIXTURES / "recurrent-none")}),
    ("/v1/align", {"text": "", "target": "Bonjour.", "stream": True}),
    ("/v1/tokenize", {"text": "Hello.", "stream": True}),
    ("/v1/translate", {"text": "La vache dort.", "source_lang": "fr", "target_lang": "fr"}),
    ("/translate", {"q": ["Hello.", ""], "source": "auto", "target": "fr", "alternatives": 2}),
    ("/v1/attend", {"scores": [1e30, -1e30]}),
    ("/v1/attend", {"query": [1], "keys": [[2]], "query_projection": [[3]], "key_projection": [[4]]}),
]


@pytest.fixture(scope="module")
def daemon():
    models = [TOY_MARIAN, TOY_T5, FIXTURES / "recurrent-additive", FIXTURES / "recurrent-none"]
    with Daemon(models, "--log-requests", "false") as running:
        yield running


def validate(value, schema):
    jsonschema.Draft202012Validator(schema | {"components": SCHEMA["components"]}).validate(value)


@pytest.mark.parametrize(("path", "body"), EXAMPLES + RARE)
def test_a_good_request_and_its_reply_fit_the_schema(daemon, path, body):
    operation = SCHEMA["paths"][path]["post"]
    validate(body, operation["requestBody"]["content"]["application/json"]["schema"])
    reply = daemon.client.post(path, json=body)
    assert reply.status_code == 200, reply.text
    if not body.get("stream"):
        validate(reply.json(), operation["responses"]["200"]["content"]["application/json"]["schema"])
        return
    kinds = [event["properties"] for event in SCHEMA["components"]["schemas"]["Event"]["oneOf"]]
    data_schemas = {kind["event"]["const"]: kind["data"]["contentSchema"] for kind in kinds}
    events = parse_events(reply.text)
    assert events[-1][0] == "done"
    for name, data in events:
        validate(data, data_schemas[name])


def test_schemathesis_finds_no_disagreement(daemon, tmp_path):
    program = Path(sys.executable).with_name("schemathesis")
    settings = Path(__file__).with_name("schemathesis.toml")
    command = [program, "--no-color", "--config-file", settings, "run", f"{daemon.url}/openapi.json"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=2 * PATIENCE)
    assert ended.returncode == 0, ended.stdout[-20000:] + ended.stderr
    assert f"Tested: {len(SCHEMA['paths']) - 1}" in ended.stdout  # all but the schema's own route
