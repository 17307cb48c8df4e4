"""The two clients against the daemon's own JSON and transformers' recorded numbers."""

import inspect
import json
import pickle
import socket
import time
import typing
from email.utils import formatdate
from xml.etree import ElementTree

import numpy as np
import pytest
import safetensors.numpy
from harness import CAR, FIXTURES, MOUSE, NO_ATTENTION, SOURIS, TOY_T5, VOITURE, Daemon
from searchlight_client import (
    AsyncClient,
    Attention,
    Client,
    Problem,
    SearchlightError,
    Start,
    Step,
    Unreachable,
    drawing,
    options,
)

EVERYTHING = list(typing.get_args(options.Include))
NO_MODELS = (200, {}, b'{"models": []}')
SVG = "{http://www.w3.org/2000/svg}"


def test_both_clients_have_the_same_methods():
    def methods(kind):
        public = (name for name in vars(kind) if name[0] != "_" and "close" not in name)
        return {
            name: (inspect.signature(getattr(kind, name)), getattr(kind, name).__doc__) for name in public
        }

    assert methods(Client) == methods(AsyncClient)
    assert list(methods(Client)["align"][0].parameters) == ["self", "text", "target", "options"]


def test_every_route(connect, daemon):
    client = connect(daemon.url)
    result = client.translate(CAR, target_lang="fr", beam_size=2, n_best=2)
    expected = daemon.post("translate", text=CAR, target_lang="fr", beam_size=2, n_best=2)
    assert (str(result), result.json) == (VOITURE, expected)
    assert len(result.sentences[0].alternatives) == 1
    alignment = client.align(CAR, VOITURE, target_lang="fr").alignment
    assert alignment.pharaoh == result.pharaoh != ""
    assert alignment.word_matrix.shape == (7, 7)
    assert all(CAR[slice(*link.source_span)] == link.source for link in alignment.links)
    assert client.tokenize(CAR, target_lang="fr").source.ids == result.sentences[0].source.ids
    assert set(client.context(CAR, target_lang="fr").arrays) == {"weights", "context"}
    assert client.models()[0].directions.count(("en", "fr")) == 1
    blend = client.attend(
        np.array([1, 0]), np.eye(2, dtype=np.float32) * 2, [[10], [20]], scale=np.float32(1)
    )
    share = np.exp(2) / (np.exp(2) + 1)
    assert blend.context == pytest.approx([10 * share + 20 * (1 - share)])


def test_every_attribute_can_be_read(client):
    result = client.translate(CAR, target_lang="fr", review=True, spans=[(0, 3)], sample={"top_k": 1})
    trace = client.attention(CAR, target_lang="fr", include=EVERYTHING)
    sentence, blend = (
        result.sentences[0],
        client.attend([1], [[1]], key_projection=[[1]], query_projection=[[1]]),
    )
    views = [
        result,
        sentence,
        sentence.target,
        sentence.alignment,
        result.links[0],
        trace,
        trace.steps[1],
        blend,
    ]
    for view in views + client.models():
        assert type(view).__name__ in repr(view)
        for name in dir(view):
            assert name[0] == "_" or repr(getattr(view, name)) != "'None'", name
    assert pickle.loads(pickle.dumps(trace)).weights.shape == trace.weights.shape


def test_a_failed_item_keeps_its_place(connect, daemon):
    client = connect(daemon.url)
    pairs = [(CAR, VOITURE), ("the car " * 2000, "x"), (MOUSE, SOURIS)]
    first, failed, last = client.align_many(iter(pairs), target_lang="fr")
    assert (first.target.text, failed.status, last.target.text) == (VOITURE, 413, SOURIS)
    assert list(map(str, client.translate_many(iter([CAR, MOUSE]), target_lang="fr"))) == [VOITURE, SOURIS]
    assert client.translate_many([], target_lang="fr") == []
    with pytest.raises(TypeError, match="translate_many"):
        client.translate([CAR])


def test_pharaoh_counts_across_sentences(client):
    result = client.translate(f"{CAR}  {MOUSE}", target_lang="fr")
    first, second = (client.translate(text, target_lang="fr").pharaoh for text in (CAR, MOUSE))
    moved = ["-".join(str(int(index) + 6) for index in link.split("-")) for link in second.split()]
    assert result.pharaoh.split() == first.split() + moved


def test_arrays_are_those_of_transformers(client):
    expected = safetensors.numpy.load_file(FIXTURES / "expected" / "toy-t5.safetensors")
    trace = client.attention(CAR, target_lang="fr", include=EVERYTHING)
    assert {"weights", "context", "decoder_weights", "encoder_weights"} <= expected.keys()
    for name in expected.keys() & EVERYTHING:
        np.testing.assert_allclose(getattr(trace, name), expected[name], atol=1e-3, err_msg=name)


def test_a_stream_adds_up_to_the_whole_reply(connect, daemon):
    client = connect(daemon.url)
    fields = {"target_lang": "fr", "include": EVERYTHING, "edits": [{"mask": np.array([1])}]}
    whole = client.attention(CAR, **fields)
    start, *steps, streamed = client.stream_attention(CAR, **fields)
    assert [type(start), type(steps[0]), type(streamed)] == [Start, Step, Attention]
    assert streamed.json == whole.json
    assert streamed.arrays.keys() == whole.arrays.keys() == set(EVERYTHING) - {"candidates", "lens"}
    for name, array in whole.arrays.items():
        np.testing.assert_array_equal(streamed.arrays[name], array, err_msg=name, strict=True)
    np.testing.assert_array_equal(steps[2].decoder_weights, whole.steps[2].decoder_weights, strict=True)
    assert np.isneginf(whole.scores[..., 1]).all()
    text = f"{CAR}\u2028{MOUSE}"
    *sentences, translation = client.stream_translate(text, target_lang="fr")
    assert [sentence.target.text for sentence in sentences] == [VOITURE, SOURIS]
    assert translation.json == client.translate(text, target_lang="fr").json


def test_what_is_missing_says_how_to_get_it(client):
    with pytest.raises(AttributeError, match='add "keys" to `include`'):
        _ = client.attention(CAR, target_lang="fr").keys
    with pytest.raises(AttributeError, match="no attention"):
        _ = client.translate(CAR, model=NO_ATTENTION, max_tokens=4).pharaoh
    copied = client.attention("12:30", target_lang="fr")
    with pytest.raises(AttributeError, match="nothing to translate"):
        _ = copied.weights
    with pytest.raises(ValueError, match="nothing to translate"):
        copied.to_bertviz()


def test_pharaoh_ignores_tags_as_the_daemon_does(client):
    text = 'The <a href="x" title="The mouse > a cow">red</a> <b> car</b> is parked outside.'
    fields = {"format": "html", "target_lang": "fr"}
    [many], (*_, streamed) = client.translate_many([text], **fields), client.stream_translate(text, **fields)
    for result in (client.translate(text, **fields), many, streamed):
        sentence, title = result.sentences
        assert title.alignment.links and result.pharaoh == sentence.alignment.pharaoh != ""


def test_refusals(connect, daemon):
    client = connect(daemon.url)
    for method in (client.translate, lambda *args, **fields: list(client.stream_context(*args, **fields))):
        with pytest.raises(Problem, match="beam_size") as caught:
            method(CAR, target_lang="fr", beam_size=0)
        assert caught.value.status == 400 and caught.value.request_id
    assert pickle.loads(pickle.dumps(caught.value)).status == 400


def test_the_key_and_address_come_from_the_environment_and_skip_proxies(monkeypatch, scripted):
    proxy = scripted(lambda *_: NO_MODELS)
    with Daemon([TOY_T5], env={"SEARCHLIGHT_API_KEY": "sesame"}) as locked:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("SEARCHLIGHT_URL", f"localhost:{locked.port}/")
        monkeypatch.setenv("SEARCHLIGHT_API_KEY", "sesame\n")
        with Client() as client, Client(api_key="wrong") as stranger:
            assert client.translate(CAR, target_lang="fr").translation == VOITURE
            with pytest.raises(Problem, match="401"):
                stranger.translate(CAR, target_lang="fr")
    assert proxy.times == []


def test_retries_wait_as_told(connect, scripted):
    replies = iter([(429, {"Retry-After": "1"}, b"{}"), None, NO_MODELS])
    server = scripted(lambda *_: next(replies))
    assert connect(server.url).models() == []
    assert len(server.times) == 3 and server.times[1] - server.times[0] >= 1


@pytest.mark.parametrize(
    ("status", "wait"),
    [(503, "3600"), (503, formatdate(time.time() + 86400, usegmt=True)), (500, "0")],
    ids=["seconds", "date", "final"],
)
def test_hopeless_requests_are_not_retried(connect, scripted, status, wait):
    server = scripted(lambda *_: (status, {"Retry-After": wait}, b"<html>"))
    with pytest.raises(Problem) as caught:
        connect(server.url).models()
    assert (caught.value.status, len(server.times)) == (status, 1)


def test_an_absent_or_foreign_daemon(connect, scripted):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(Unreachable, match="searchlight serve") as caught:
            connect(f"http://me:secret@127.0.0.1:{unheard.getsockname()[1]}").models()
    assert "secret" not in str(caught.value)
    with pytest.raises(SearchlightError, match="is it Searchlight"):
        connect(scripted(lambda *_: (200, {"Content-Type": "text/html"}, b"<html>")).url).models()


@pytest.mark.parametrize(
    ("ending", "error"),
    [
        ("", Unreachable),
        (f"event: error\ndata: {json.dumps({'status': 504, 'detail': 'slow'})}\n\n", Problem),
    ],
    ids=["cut", "error"],
)
def test_a_stream_that_breaks_raises(connect, scripted, ending, error):
    server = scripted(lambda *_: (200, {}, f"event: sentence\ndata: {{}}\n\n{ending}".encode()))
    with pytest.raises(error):
        list(connect(server.url).stream_translate(CAR))
    assert len(server.times) == 1


def parse(result):
    return ElementTree.fromstring(result._repr_svg_())


def test_a_picture_shows_the_numbers(client):
    trace = client.attention(CAR, target_lang="fr")
    assert len(parse(trace).findall(f"{SVG}g[@class='panel']")) == 8
    picture = parse(trace.draw(layers=[1], heads=[2]))
    drawn = np.zeros_like(trace.weights[1, 2])
    for cell in picture.iter(f"{SVG}rect"):
        drawn[int(cell.get("y")), int(cell.get("x"))] = float(cell[0].text)
    np.testing.assert_allclose(drawn, trace.weights[1, 2], atol=0.002)
    assert [label.text for label in picture.find(f".//{SVG}g[@class='rows']")] == trace.target.tokens
    with pytest.raises(ValueError, match="layer 7"):
        trace.draw(layers=[7])


def test_text_in_a_picture_stays_text(client):
    text = '</text><script>alert("&lt;")</script> $x$ \x01 \uffff'
    picture = parse(client.align(text, text, target_lang="fr"))
    assert {element.tag.removeprefix(SVG) for element in picture.iter()} <= {
        "svg",
        "title",
        "path",
        "g",
        "text",
        "rect",
        "circle",
    }
    assert picture.find(f".//{SVG}text").text == text.replace("\x01", "␁").replace("\uffff", "\ufffd")


@pytest.mark.parametrize(
    ("text", "fields", "shown"),
    [("", {}, ""), ("42", {}, "42"), (CAR, {"matrix": False}, "rouge"), (CAR, {"alignment": False}, VOITURE)],
)
def test_any_translation_draws(client, text, fields, shown):
    assert shown in "".join(parse(client.translate(text, target_lang="fr", **fields)).itertext())


def test_a_long_translation_is_shown_whole(client):
    target = " ".join([VOITURE] * 5)
    picture = parse(client.align(CAR, target, target_lang="fr", alignment=False))
    assert " ".join(line.text for line in picture.iter(f"{SVG}text")) == target


def test_a_large_picture_says_what_it_leaves_out(client, monkeypatch):
    trace = client.attention(CAR, target_lang="fr")
    monkeypatch.setattr(drawing, "MOST_CELLS", 3 * trace.weights[0, 0].size)
    assert "3 of 8 shown" in trace.draw().svg
