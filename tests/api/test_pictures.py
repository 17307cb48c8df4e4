"""The SVG and safetensors replies."""

import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from daemon import TOY_T5, Daemon
from safetensors import safe_open

ASK = {"text": "The red car is parked outside.", "target_lang": "fr"}
SVG = "{http://www.w3.org/2000/svg}"
OF_STEPS = ["weights", "scores", "entropy", "query", "context", "contributions"]
OF_SENTENCE = [
    "keys",
    "values",
    *(f"encoder_{name}" for name in ("weights", "queries", "keys", "values", "states")),
]


def fetch(daemon, route, accept, **fields):
    return daemon.client.post(f"/v1/{route}", json=fields, headers={"Accept": accept})


def picture(daemon, route, **fields):
    reply = fetch(daemon, route, "image/svg+xml", **fields)
    assert reply.status_code == 200, reply.text
    return ET.fromstring(reply.content)


def maps(root):
    """Each panel's source labels, target labels, cells and count of marked links."""
    for panel in root.findall(f"{SVG}g[@class='map']"):
        source, target = (
            [text.text for text in panel.find(f"{SVG}g[@class='{side}']")] for side in ("source", "target")
        )
        cells = np.zeros((len(target), len(source)))
        for rect in panel.iter(f"{SVG}rect"):
            cells[int(rect.get("y")), int(rect.get("x"))] = float(rect[0].text)
        yield source, target, cells, len(panel.findall(f"{SVG}circle"))


def test_each_head_has_a_map_of_its_weights(toy_t5):
    ask = ASK | {"layers": [1, 0], "heads": [3, 1]}
    reply = toy_t5.post("attention", **ask)
    weights = np.array([step["weights"] for step in reply["steps"]]).transpose(1, 2, 0, 3)
    root = picture(toy_t5, "attention", **ask)
    for (source, target, cells, _), expected in zip(maps(root), np.concatenate(weights), strict=True):
        assert (source, target) == (reply["source"]["tokens"], reply["target"]["tokens"])
        np.testing.assert_allclose(cells, expected, atol=6e-4)
    titles = [f"layer {layer}, head {head}" for layer in reply["layers"] for head in reply["heads"]]
    assert [text.text for text in root.findall(f"{SVG}text")] == titles


def test_each_sentence_has_a_map_of_its_words(toy_t5):
    ask = ASK | {"text": "The mouse sleeps. A cow sees the green house!"}
    sentences = toy_t5.post("translate", **ask)["sentences"]
    for (source, _, cells, links), sentence in zip(
        maps(picture(toy_t5, "translate", **ask)), sentences, strict=True
    ):
        assert source == [word["text"] for word in sentence["alignment"]["source_words"]]
        assert links == len(sentence["alignment"]["links"])
        np.testing.assert_allclose(cells, sentence["alignment"]["word_matrix"], atol=6e-4)


@pytest.mark.parametrize("route", ["align", "attention"])
@pytest.mark.parametrize(
    "text", ["</text><script>a</script> ]]> &amp;", "a\0b\x1b \uffff", "x" * 300, "12 + 3", ""]
)
def test_labels_stay_text(toy_t5, route, text):
    root = picture(toy_t5, route, text=text, target=text, target_lang="fr")
    assert {element.tag.removeprefix(SVG) for element in root.iter()} <= {
        "svg",
        "title",
        "g",
        "text",
        "path",
        "rect",
        "circle",
    }


def test_a_picture_past_the_limit_is_refused():
    with Daemon([TOY_T5], "--max-picture-cells", 600) as daemon:
        refused = fetch(daemon, "attention", "image/svg+xml", **ASK)
        assert refused.status_code == 413 and "600" in refused.json()["detail"]
        assert len(list(maps(picture(daemon, "attention", **ASK, layers=[0], heads=[0])))) == 1


def test_tensors_are_the_numbers_of_the_json_reply(toy_t5, tmp_path):
    include = [*OF_STEPS, *OF_SENTENCE, "decoder_weights", "candidates"]
    ask = ASK | {"include": include, "heads": [2, 0, 3], "edits": [{"mask": [1], "steps": [2]}]}
    reply = toy_t5.post("attention", **ask)
    (tmp_path / "reply").write_bytes(fetch(toy_t5, "attention", "application/x-safetensors", **ask).content)
    with safe_open(tmp_path / "reply", "np") as file:
        assert set(file.keys()) == set(include) - {"candidates"}
        for name in OF_SENTENCE:
            np.testing.assert_array_equal(file.get_tensor(name), np.float32(reply.pop(name)))
        for name in OF_STEPS:
            expected = np.nan_to_num(np.float32([step.pop(name) for step in reply["steps"]]), nan=-np.inf)
            np.testing.assert_array_equal(file.get_tensor(name), np.moveaxis(expected, 0, 2))
        square = file.get_tensor("decoder_weights")
        for t, step in enumerate(reply["steps"]):
            np.testing.assert_array_equal(square[:, :, t, : t + 1], np.float32(step.pop("decoder_weights")))
            assert not square[:, :, t, t + 1 :].any()
        assert json.loads(file.metadata()["reply"]) == reply


def test_tensors_go_in_chunks_and_a_picture_needs_room_first(tmp_path):
    include = ["weights", "decoder_weights", "encoder_weights"]
    ask = {"text": "cow " * 100, "prompt": "", "target_ids": [5] * 111, "include": include}
    with Daemon([TOY_T5], "--max-memory", "4MiB") as daemon:
        reply = daemon.post("attention", **ask)
        (tmp_path / "reply").write_bytes(
            fetch(daemon, "attention", "application/x-safetensors", **ask).content
        )
        refused = fetch(daemon, "attention", "image/svg+xml", **ask | {"include": ["weights"]})
    assert refused.status_code == 413
    assert "--max-memory" in refused.json()["detail"]
    with safe_open(tmp_path / "reply", "np") as file:
        weights, square, encoder = map(file.get_tensor, include)
    np.testing.assert_array_equal(encoder, np.float32(reply["encoder_weights"]))
    for t, step in enumerate(reply["steps"]):
        np.testing.assert_array_equal(weights[:, :, t], np.float32(step["weights"]))
        np.testing.assert_array_equal(square[:, :, t, : t + 1], np.float32(step["decoder_weights"]))
        assert not square[:, :, t, t + 1 :].any()


@pytest.mark.parametrize(
    ("media", "more", "lengths"),
    [
        ("image/svg+xml", {}, range(41, 65)),
        ("application/x-safetensors", {"include": ["candidates"], "candidates": 20}, (9, 340)),
    ],
)
def test_a_reply_that_cannot_stand_beside_its_result_is_not_worth_a_retry(media, more, lengths):
    ask = {"text": "cow " * 20, "prompt": ""} | more
    with Daemon([TOY_T5], "--max-memory", "1MiB") as daemon:
        replies = [fetch(daemon, "attention", media, target_ids=[5] * n, **ask) for n in lengths]
    assert {reply.status_code for reply in replies} == {200, 413}
