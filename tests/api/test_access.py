"""Who may call."""

import pytest
from daemon import TOY_MARIAN, Daemon

TEXT = {"text": "Hello."}
KEY = {"Authorization": "Bearer open-sesame"}


@pytest.fixture(scope="module")
def guarded():
    flags = [
        "--cors-origin",
        "HTTPS://App.Example:443/",
        "--cors-origin",
        "null",
        "--allow-host",
        "Proxy.Example",
    ]
    with Daemon([TOY_MARIAN], *flags, env={"SEARCHLIGHT_API_KEY": "open-sesame\n"}) as daemon:
        yield daemon


def call(daemon, fields=TEXT, **headers):
    return daemon.client.post("/v1/translate", json=fields, headers=headers)


@pytest.mark.parametrize("origin", ["http://localhost:5173", "https://127.0.0.2", "http://[::1]:3000"])
def test_loopback_pages_may_call_and_read_errors_and_streams(toy_marian, origin):
    for fields, status in [(TEXT, 200), (TEXT | {"stream": True}, 200), ({}, 400)]:
        reply = call(toy_marian, fields, Origin=origin)
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (status, origin)
        assert reply.headers["vary"] == "Origin"


@pytest.mark.parametrize(
    "origin", ["https://app.example", "null", "http://localhost.example", "http://127.0.0.1.example"]
)
def test_another_page_can_read_its_refusal_and_the_flag(toy_marian, origin):
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    preflight = toy_marian.client.options("/v1/translate", headers=asked | {"Origin": origin})
    assert (preflight.status_code, preflight.headers["access-control-allow-headers"]) == (
        204,
        "authorization",
    )
    reply = call(toy_marian, Origin=origin)
    assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (403, origin)
    assert reply.json()["detail"].endswith(f"--cors-origin {origin}")
    assert toy_marian.client.get("/v1/models", headers={"Origin": origin}).status_code == 403


@pytest.mark.parametrize("origin", ["http://localhost:80@other.example", "http://a;reboot", "localhost"])
def test_a_malformed_origin_is_refused_and_not_offered_as_a_flag(toy_marian, origin):
    reply = call(toy_marian, Origin=origin)
    assert reply.status_code == 403
    assert origin not in reply.json()["detail"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://app.example"}, 200),
        ({"Origin": "null"}, 200),
        ({"Origin": "http://app.example"}, 403),
        ({"Origin": "https://app.example:8443"}, 403),
        ({"Host": "proxy.example:9000", "Origin": "http://proxy.example:9000"}, 200),
        ({"Host": "proxy.example", "Origin": "https://proxy.example"}, 200),
        ({"Host": "proxy.example:9000", "Origin": "http://proxy.example:9001"}, 403),
        ({"Host": "LOCALHOST:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
    ],
)
def test_named_origins_and_hosts(guarded, headers, status):
    assert call(guarded, **KEY, **headers).status_code == status


@pytest.mark.parametrize(("flags", "stranger"), [([], 200), (["--allow-host", "api.example"], 403)])
def test_on_every_address_hosts_are_checked_once_one_is_named(flags, stranger):
    with Daemon([TOY_MARIAN], "--host", "0.0.0.0", *flags) as daemon:
        for host in ("localhost:8080", "api.example", "192.0.2.7:8080", "[2001:db8::7]"):
            assert call(daemon, Host=host).status_code == 200
        for host in ("other.example", "192.0.2.7.other.example"):
            assert call(daemon, Host=host, Origin=f"http://{host}").status_code == stranger


def test_a_foreign_host_is_told_the_flag(toy_marian):
    assert call(toy_marian, Host="other.example").json()["detail"].endswith("--allow-host other.example")


def test_stars_allow_everyone():
    with Daemon([TOY_MARIAN], "--cors-origin", "*", "--allow-host", "*") as daemon:
        assert call(daemon, Origin="https://any.example", Host="other.example").status_code == 200


@pytest.mark.parametrize("route", ["translate", "align", "attention", "context", "attend", "tokenize"])
def test_every_route_that_computes_needs_the_key(guarded, route):
    assert "Authorization: Bearer" in guarded.refusal(401, route, **TEXT)
    assert guarded.client.options(f"/v1/{route}").status_code == 204


def test_only_the_whole_key_will_do(guarded):
    for wrong in ["Bearer open-sesam", "Bearer open-sesame2", "Bearer OPEN-SESAME", "open-sesame", "Bearer"]:
        reply = call(guarded, Authorization=wrong)
        assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    assert call(guarded, Authorization="bearer  open-sesame").status_code == 200
    for path in ["/health", "/ready", "/metrics", "/v1/models", "/openapi.json"]:
        assert guarded.client.get(path).status_code == 200
