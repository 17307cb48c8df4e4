"""What each route gives, and in which forms."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy
from daemon import ROOT, TOY_T5, Daemon

CAR = {"text": "The red car is parked outside.", "target_lang": "fr"}
IDENTITY = {"model", "revision", "precision"}
PAIR = {"text": "The mouse sleeps.", "target": "La souris dort.", "target_lang": "fr"}
LARGE = CAR | {"min_tokens": 90, "max_tokens": 90, "guards": False, "include": ["decoder_weights", "query"]}


def test_translate_gives_text_matrix_and_links(toy_t5):
    reply = toy_t5.post("translate", **CAR)
    assert reply["translation"] == "La voiture rouge est garée dehors."
    assert (reply["model"], reply["precision"]) == ("toy-t5", "float32")
    [sentence] = reply["sentences"]
    matrix = np.array(sentence["alignment"]["matrix"])
    assert matrix.shape == (len(sentence["target"]["ids"]), len(sentence["source"]["ids"]))
    np.testing.assert_allclose(matrix.sum(1), 1, atol=1e-5)
    assert sentence["source"]["spans"][-1] is None
    assert sentence["score"] == pytest.approx(np.mean(sentence["target"]["logprobs"]), abs=1e-6)
    for link in sentence["alignment"]["links"]:
        assert CAR["text"][slice(*link["source_span"])] == link["source"]
        assert reply["translation"][slice(*link["target_span"])] == link["target"]


def test_matrices_and_alignment_can_be_left_out(toy_t5):
    [sentence] = toy_t5.post("translate", **CAR, matrix=False)["sentences"]
    assert set(sentence["alignment"]) == {"method", "source_words", "target_words", "links", "pharaoh"}
    [sentence] = toy_t5.post("translate", **CAR, alignment=False, beam_size=3, n_best=3)["sentences"]
    assert "alignment" not in sentence
    assert [set(other) for other in sentence["alternatives"]] == [{"target", "score", "finish"}] * 2


def test_the_method_can_be_sent_back(toy_t5):
    first = toy_t5.post("align", **PAIR)["alignment"]
    second = toy_t5.post("align", **PAIR, alignment_heads=first["method"]["heads"])["alignment"]
    assert second["method"]["origin"] == "request"
    np.testing.assert_allclose(second["matrix"], first["matrix"], atol=1e-6)


@pytest.mark.parametrize("route", ["attention", "context"])
def test_an_array_gives_the_same_objects_and_fails_by_item(toy_marian, route):
    first, failed, last = toy_marian.post(route, text=["Hello.", "cow " * 2000, "The mouse sleeps."])
    assert first == toy_marian.post(route, text="Hello.")
    assert last == toy_marian.post(route, text="The mouse sleeps.")
    assert failed["error"]["status"] == 413
    assert toy_marian.post(route, text=[]) == []


@pytest.mark.parametrize("route", ["translate", "tokenize"])
def test_an_array_keeps_its_order(toy_marian, route):
    texts = ["The mouse sleeps. Hello.", "", "Thank you!"]
    assert toy_marian.post(route, text=texts) == [toy_marian.post(route, text=text) for text in texts]


def test_targets_and_prefixes_stand_beside_their_texts(toy_marian):
    pairs = toy_marian.post("align", text=["Hello.", "A cow"], target=["Bonjour.", "Une vache"])
    assert [pair["target"]["text"] for pair in pairs] == ["Bonjour.", "Une vache"]
    ids = [pair["target"]["ids"] for pair in pairs]
    replayed = toy_marian.post("context", text=["Hello.", "A cow"], target_ids=ids)
    assert [item["target"]["ids"] for item in replayed] == ids
    free, forced = toy_marian.post("translate", text=["The mouse sleeps."] * 2, prefix=[None, "Une"])
    assert (free["translation"][:3], forced["translation"][:3]) == ("La ", "Une")


def test_attention_and_context_differ_only_in_include(toy_t5):
    attention, context = toy_t5.post("attention", **CAR), toy_t5.post("context", **CAR)
    plain = {"step", "input", "token", "id", "logprob"}
    assert set(attention["steps"][0]) == plain | {"weights", "entropy"}
    assert context == toy_t5.post("attention", **CAR, include=["weights", "context"])
    assert set(toy_t5.post("attention", **CAR, include=[])["steps"][0]) == plain
    assert len(toy_t5.post("attention", **CAR, candidates=3)["steps"][0]["candidates"]) == 3


def test_json_holds_the_very_floats_of_the_tensor_file(toy_t5):
    fields = CAR | {"include": ["weights", "context", "keys"], "layers": [-1], "heads": [2, 0]}
    reply = toy_t5.post("attention", **fields)
    file = toy_t5.client.post("/v1/attention", json=fields, headers={"Accept": "application/x-safetensors"})
    assert file.headers["content-type"] == "application/x-safetensors"
    tensors = safetensors.numpy.load(file.content)
    np.testing.assert_array_equal(tensors["keys"], np.float32(reply.pop("keys")))
    for name in ("weights", "context"):
        steps = np.float32([step.pop(name) for step in reply["steps"]])
        np.testing.assert_array_equal(tensors[name], steps.transpose(1, 2, 0, 3))
    header = json.loads(file.content[8 : 8 + int.from_bytes(file.content[:8], "little")])
    assert json.loads(header["__metadata__"]["reply"]) == reply


def test_decimals_round_every_number(toy_t5):
    exact, rounded = toy_t5.post("context", **CAR), toy_t5.post("context", **CAR, decimals=2)
    for whole, short in zip(exact["steps"], rounded["steps"], strict=True):
        assert short["context"] == np.float32(whole["context"]).astype(float).round(2).tolist()
        assert short["logprob"] == round(whole["logprob"], 2)


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("*/*", "application/json"),
        ("text/html,application/xml;q=0.9,*/*;q=0.8", "application/json"),
        ("IMAGE/SVG+XML", "image/svg+xml"),
        ("application/json;q=0.5, image/svg+xml", "image/svg+xml"),
        ("image/svg+xml; q=0.2, application/json", "application/json"),
        ("application/x-safetensors;q=0", "application/json"),
    ],
)
def test_accept_chooses_the_form(toy_t5, accept, expected):
    reply = toy_t5.client.post("/v1/attention", json=CAR, headers={"Accept": accept})
    assert (reply.status_code, reply.headers["content-type"]) == (200, expected)


@pytest.mark.parametrize("fields", [CAR, CAR | {"beam_size": 4, "include": ["scores", "values"]}, LARGE])
def test_a_stream_of_steps_adds_up_to_the_whole_reply(toy_t5, fields):
    (first, opening), *steps, (last, closing) = toy_t5.events("attention", **fields)
    assert (first, {name for name, _ in steps}, last) == ("source", {"step"}, "done")
    assert opening | closing | {"steps": [step for _, step in steps]} == toy_t5.post("attention", **fields)


def test_the_other_routes_stream_too(toy_t5):
    fields = CAR | {"text": "Hello. The mouse sleeps.\n\nThank you!"}
    *sentences, (last, closing) = toy_t5.events("translate", **fields)
    assert ([name for name, _ in sentences], last) == (["sentence"] * 3, "done")
    assert closing | {"sentences": [sentence for _, sentence in sentences]} == toy_t5.post(
        "translate", **fields
    )
    [(_, sentence), (_, closing)] = toy_t5.events("align", **PAIR)
    assert sentence | closing == toy_t5.post("align", **PAIR)
    [(_, opening), (_, closing)] = toy_t5.events("tokenize", **CAR)
    assert opening | closing == toy_t5.post("tokenize", **CAR)


def test_a_large_reply_comes_in_chunks_and_a_small_one_with_its_length(toy_t5):
    large = toy_t5.client.post("/v1/attention", json=LARGE)
    assert large.headers["transfer-encoding"] == "chunked"
    assert [np.shape(step["decoder_weights"]) for step in large.json()["steps"]] == [
        (2, 4, step + 1) for step in range(90)
    ]
    assert "content-length" in toy_t5.client.post("/v1/translate", json=CAR).headers


def test_a_reply_is_the_same_alone_and_in_a_crowd(toy_t5):
    bodies = [CAR | {"text": f"The cow likes {number}.", "beam_size": 1 + number % 3} for number in range(64)]

    def fetch(body):
        return toy_t5.client.post("/v1/attention", json=body).raise_for_status().content

    with ThreadPoolExecutor(64) as crowd:
        assert list(crowd.map(fetch, bodies)) == list(map(fetch, bodies))


def test_attend_needs_no_model(toy_t5):
    reply = toy_t5.post("attend", query=[0, 0], keys=[[1, 0], [0, 3]], scale=1)
    assert reply == {"scale": 1, "scores": [0, 0], "weights": [0.5, 0.5], "entropy": 1, "context": [0.5, 1.5]}


def test_models_describes_each(toy_marian):
    [model] = toy_marian.client.get("/v1/models").json()["models"]
    assert (model["id"], model["layers"], model["heads"], model["head_size"]) == ("toy-marian", 2, 4, 8)
    assert model["directions"] == [{"source": "en", "target": "fr"}]
    assert model["score_scale"] == pytest.approx(8**-0.5)
    assert (model["defaults"]["beam_size"], model["limits"]["beam"]) == (4, 16)


def test_the_program_serves_its_own_files(toy_t5):
    files = {"/": "clients/web/index.html", "/openapi.json": "config/openapi.json"}
    files["/js/searchlight.js"] = "clients/js/searchlight.js"
    files |= {f"/web/{file.name}": file for file in (ROOT / "clients/web").glob("*.js")}
    for path, file in files.items():
        reply = toy_t5.client.get(path)
        assert reply.content == (ROOT / file).read_bytes()
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert "unsafe" not in reply.headers["content-security-policy"]
    assert toy_t5.client.get("/js/searchlight.js").headers["content-type"].startswith("text/javascript")
    assert toy_t5.client.head("/health").status_code == 200


def test_request_ids(toy_t5):
    def id_for(given):
        return toy_t5.client.get("/health", headers={"X-Request-Id": given}).headers["x-request-id"]

    assert id_for("trace-7:a") == "trace-7:a"
    made = {id_for('two "words"'), id_for("x" * 65), id_for("")}
    assert len(made) == 3
    assert all(re.fullmatch("[0-9a-f]{16}", one) for one in made)


def test_metrics_count_what_happened():
    with Daemon([TOY_T5]) as daemon:
        [sentence] = daemon.post("translate", **CAR, guards=False)["sentences"]  # a guard may run it twice
        daemon.refusal(400, "translate")
        metrics = daemon.metrics()
    assert metrics['searchlight_requests_total{route="/v1/translate",status="200"}'] == 1
    assert metrics['searchlight_requests_total{route="/v1/translate",status="400"}'] == 1
    assert metrics['searchlight_request_duration_seconds_bucket{route="/v1/translate",le="+Inf"}'] == 2
    assert metrics["searchlight_target_tokens_total"] == len(sentence["target"]["ids"])
    assert (metrics["searchlight_ready"], metrics["searchlight_memory_used_bytes"]) == (1, 0)


@pytest.mark.parametrize("form", ["text", "json"])
def test_the_log_has_a_line_a_request_and_nothing_of_the_caller(form):
    with Daemon([TOY_T5], "--log-format", form, env={"SEARCHLIGHT_API_KEY": "secret-key"}) as daemon:
        daemon.client.headers["Authorization"] = "Bearer secret-key"
        good = daemon.client.post("/v1/translate?secret", json=CAR | {"text": "A secret."})
        daemon.refusal(400, "translate", secret="secret")
        daemon.refusal(404, "translate", text="secret", model="secret")
        daemon.client.request("SECRET", "/secret")
    assert "secret" not in daemon.log.lower()
    [line] = [line for line in daemon.log.splitlines() if good.headers["x-request-id"] in line]
    if form == "json":
        entries = [json.loads(line) for line in daemon.log.splitlines()]
        assert [entry["status"] for entry in entries if entry.get("method") == "POST"] == [200, 400, 404]
        assert json.loads(line)["sent"] == len(good.content)
    else:
        assert re.search(r" method=POST route=/v1/translate status=200 ms=\S+ .* model=.*toy-t5", line)
