"""OpenAPI, the manual and both clients have the names that the daemon's table of fields has."""

import ast
import json
import re

import pytest
from daemon import ROOT

OPENAPI = json.loads((ROOT / "config/openapi.json").read_text())
BODIES = {
    path.removeprefix("/v1/"): item["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"]
    for path, item in OPENAPI["paths"].items()
    if path.startswith("/v1/") and "post" in item
}


@pytest.fixture(scope="module")
def fields(toy_marian):
    """By route, as the daemon lists them for a field that it does not know."""
    refusals = {route: toy_marian.refusal(400, route, unheard_of=1) for route in BODIES}
    return {
        route: set(detail.split("the fields here are: ")[1].split(", ")) for route, detail in refusals.items()
    }


@pytest.fixture(scope="module")
def names(fields):
    return set().union(*fields.values())


def test_openapi_has_every_route_and_every_row(names):
    rows = (ROOT / "src/server/api/request/fields.c").read_text().split("sl_fields[] = {")[1].split("};")[0]
    assert set(re.findall(r'^    \{"(\w+)",', rows, re.M)) == names
    routes = re.findall(
        r'\("(/[^"]*)"\)(?!,\s*\.switched_off)', (ROOT / "src/server/api/routes.c").read_text()
    )
    assert {*routes, "/", "/openapi.json"} == set(OPENAPI["paths"])


@pytest.mark.parametrize("route", BODIES)
def test_openapi_has_the_fields_of_each_route(fields, route):
    assert set(OPENAPI["components"]["schemas"][BODIES[route].split("/")[-1]]["properties"]) == fields[route]


def test_the_manual_names_every_field(names):
    assert names - set(re.findall(r"`(\w+)`", (ROOT / "docs/api.md").read_text())) == set()


def test_the_python_client_takes_every_field(names):
    package = ROOT / "clients/python/searchlight_client"
    options = {
        field.target.id
        for node in ast.parse((package / "options.py").read_text()).body
        if isinstance(node, ast.ClassDef) and node.name.endswith("Options")
        for field in node.body
        if isinstance(field, ast.AnnAssign)
    }
    methods = ast.walk(ast.parse((package / "routes.py").read_text()))
    parameters = {node.arg for node in methods if isinstance(node, ast.arg)}
    assert options - names == set()
    # Streams have methods of their own, and Python counts in code points.
    assert names - options - parameters <= {"stream", "offsets"}


def test_the_javascript_client_takes_every_field(names):
    declared = (ROOT / "clients/js/searchlight.d.ts").read_text()
    bodies = re.findall(
        r"^export interface (?!CallOptions)\w+(?:Request|Options)\b.*?^\}", declared, re.M | re.S
    )
    assert set(re.findall(r"^  (\w+)\??:", "\n".join(bodies), re.M)) | {"stream"} == names
