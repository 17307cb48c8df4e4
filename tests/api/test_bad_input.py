"""Each bad request gets its status, and a detail that names the place."""

import json

import pytest
import wire

TEXT = {"text": "Hello."}
BAD_FIELDS = [
    ("translate", {}, "`text` is missing"),
    ("translate", {"text": 5}, "`text` must be a string or an array of strings"),
    ("translate", {"text": ["a", None]}, "`text[1]` must be a string"),
    ("translate", TEXT | {"beams": 2}, "`beams` is an unknown field; the fields here are: text, model"),
    ("translate", TEXT | {"target": "fr"}, "`target_lang`"),
    ("translate", TEXT | {"target_ids": [1]}, "/v1/align"),
    ("translate", TEXT | {"layers": [0]}, "call /v1/attention, /v1/context"),
    ("translate", TEXT | {"beam_size": 0}, "`beam_size` must be at least 1"),
    ("translate", TEXT | {"beam_size": "4"}, "`beam_size` must be a whole number, not a string"),
    ("translate", TEXT | {"beam_size": 1.5}, "not 1.5"),
    ("translate", TEXT | {"beam_size": True}, "not true"),
    ("translate", TEXT | {"beam_size": 2**32 + 1}, "`beam_size`"),
    ("translate", TEXT | {"max_tokens": 0}, "`max_tokens`"),
    ("translate", TEXT | {"n_best": 0}, "`n_best`"),
    ("translate", TEXT | {"min_tokens": -1}, "`min_tokens`"),
    ("translate", TEXT | {"length_penalty": 1e300}, "`length_penalty`"),
    ("translate", TEXT | {"guards": "no"}, "`guards` must be true or false"),
    ("translate", TEXT | {"offsets": "bytes"}, "codepoints, utf8, utf16"),
    ("translate", TEXT | {"keep": "Hello"}, "`keep` must be an array of strings"),
    ("translate", TEXT | {"model": "toy-marian\0x"}, "`model` holds a NUL"),
    ("translate", TEXT | {"target_lang": "xx"}, "target_lang"),
    ("translate", TEXT | {"target_lang": " "}, "`target_lang` is empty"),
    ("translate", TEXT | {"beam_size": 10**30}, "`beam_size` is 1e+30"),
    ("align", {"text": ["a", "b"], "target": ["a", None]}, "text[1]: target is missing"),
    ("translate", TEXT | {"alignment_heads": []}, "`alignment_heads` is empty"),
    ("translate", TEXT | {"alignment_heads": [{"layer": 0}]}, "`alignment_heads[0]` needs both"),
    ("translate", TEXT | {"decimals": 13}, "`decimals` must be at most 12"),
    ("translate", {"text": ["a"], "stream": True}, "`stream`"),
    ("align", TEXT, "target"),
    ("align", TEXT | {"target": ["a"]}, "`target` must be a string"),
    ("align", {"text": ["a"], "target": "a"}, "one entry for each"),
    ("align", {"text": ["a", "b"], "target": ["a"]}, "`target` has 1 entries, but `text` has 2"),
    ("align", TEXT | {"target": "a", "split": "none"}, "`split` is of no use to /v1/align"),
    ("attention", TEXT | {"layers": [2]}, "layers"),
    ("attention", TEXT | {"heads": [0, "1"]}, "`heads[1]`"),
    ("attention", TEXT | {"include": ["weights", "gaze"]}, "`include[1]` cannot be"),
    ("attention", TEXT | {"edits": [{}]}, "`edits[0]` must do exactly one thing"),
    ("attention", TEXT | {"edits": [{"mask": [0], "temperature": 2}]}, "and does 2"),
    ("attention", TEXT | {"edits": [{"ablate": False}]}, "`edits[0].ablate` must be true"),
    ("attention", TEXT | {"edits": [{"ablate": True, "step": 1}]}, "`edits[0].step` is an unknown field"),
    ("attention", TEXT | {"edits": [{"scores": [1, None]}]}, "`edits[0].scores[1]`"),
    ("attention", TEXT | {"edits": [{"weights": [1]}]}, "edits[0].weights"),
    ("attention", TEXT | {"edits": [{"mask": [0, 1, 2]}], "stream": True}, "edits[0].mask"),
    ("tokenize", TEXT | {"beam_size": 2}, "`beam_size` is of no use to /v1/tokenize"),
    ("attend", TEXT, "`text` is of no use"),
    ("attend", {"query": [1], "keys": [[1], [1, 2]]}, "`keys[1]` has 2 numbers"),
    ("attend", {"query": [1], "keys": [1]}, "`keys[0]` must be an array"),
    ("attend", {"query": [1], "keys": [[1e39]]}, "`keys[0][0]`"),
    ("attend", {"query": [], "keys": [[1]]}, "query is empty"),
]


@pytest.mark.parametrize(("route", "fields", "expected"), BAD_FIELDS)
def test_bad_fields(toy_marian, route, fields, expected):
    assert expected in toy_marian.refusal(400, route, **fields)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"", "empty"),
        (b"text=Hello", "line 1"),
        (b'{"text": "a",\n}', "line 2"),
        (b'{"text": "a"} x', "not valid JSON"),
        (b'{"text": "a", "text": "b"}', "duplicate"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b'{"text": "\\ud800"}', "Unicode"),
        ('{"text": "a"}'.encode("utf-16"), "UTF-16"),
        (b'["Hello."]', "must be a JSON object"),
        (b"null", "must be a JSON object"),
        (b'{"text": "a", "length_penalty": NaN}', "NaN"),
        (b'{"text": "a\nb"}', "in `text`"),
        (b'{"keys": [[1, 2], [3, NaN]]}', "in `keys[1][1]`: invalid token near 'NaN'; give a finite"),
        (b'{"text": "[\\",{", "query": [0, -Infinity]}', "in `query[1]`"),
        (b'{"edits": [{"mask": [0]}, {"steps": [1], "temperature": 1e999}]}', "in `edits[1].temperature`"),
        (b"]", "line 1, column 1:"),
        pytest.param(b"[" * 100000, "depth", id="deep"),
    ],
)
def test_bad_bodies(toy_marian, body, expected):
    reply = toy_marian.client.post("/v1/translate", content=body)
    problem = json.loads(reply.content.decode())
    assert (reply.status_code, problem["status"], problem["title"]) == (400, 400, "Bad Request")
    assert expected in problem["detail"]


@pytest.mark.parametrize(
    "body",
    [
        b'\xef\xbb\xbf{"text": "Hello."}\r\n',
        b'{"text": "Hello.", "beam_size": 4.0, "model": null, "keep": null}',
        b'{"text": "Hello.", "offsets": "CodePoints", "target_lang": "FR"}',
        b'{"text": "Hello.", "target": null, "layers": null}',
        '{"text": "Hello.", "source_lang": "\ufeffen\\r\\n", "target_lang": "\u00a0fr\u200b"}'.encode(),
        iter([b'{"text": ', b'"Hello."}']),
    ],
)
def test_other_spellings_give_the_same_reply(toy_marian, body):
    reply = toy_marian.client.post("/v1/translate", content=body, headers={"Content-Type": "text/plain"})
    assert reply.json() == toy_marian.post("translate", **TEXT)


def test_a_large_number_may_be_written_without_an_exponent(toy_marian):
    assert toy_marian.post("attend", scores=[10**20, -(10**30)])["scores"] == [1e20, -1e30]


def test_unknown_routes_methods_and_models(toy_marian):
    missing = toy_marian.client.get("/v1/translat%ff")
    assert missing.status_code == 404
    assert "/v1/translate" in missing.json()["detail"]
    assert toy_marian.client.get("/web/%2e%2e/%2e%2e/CMakeLists.txt").status_code == 404
    wrong = toy_marian.client.get("/v1/translate")
    assert (wrong.status_code, wrong.headers["allow"]) == (405, "POST, OPTIONS")
    assert toy_marian.client.post("/health").status_code == 405
    assert "toy-marian" in toy_marian.refusal(404, "translate", **TEXT, model="other")


@pytest.mark.parametrize(
    ("route", "fields", "headers", "expected"),
    [
        ("translate", TEXT, {"Accept": "application/x-safetensors"}, "/v1/attention"),
        ("attention", {"text": ["a"]}, {"Accept": "image/svg+xml"}, "one string"),
        ("attention", TEXT | {"stream": True}, {"Accept": "image/svg+xml"}, "`stream`"),
        ("translate", TEXT, {"Content-Encoding": "gzip"}, "Content-Encoding"),
    ],
)
def test_forms_that_cannot_be_given(toy_marian, route, fields, headers, expected):
    reply = toy_marian.client.post(f"/v1/{route}", json=fields, headers=headers)
    assert reply.status_code == 400
    assert expected in reply.json()["detail"]


@pytest.mark.parametrize("second", ["Transfer-Encoding: chunked", "Content-Length: 0"])
def test_a_body_framed_twice_is_refused_and_ends_the_connection(toy_marian, second):
    connection = wire.connect(toy_marian)
    hidden = b"0\r\n\r\nGET /health HTTP/1.1\r\n\r\n"
    connection.sendall(wire.head("translate", "Content-Length: 5", second) + hidden)
    answer = wire.rest(connection)
    assert answer.startswith(b"HTTP/1.1 400")
    assert answer.count(b"HTTP/1.1") == 1
