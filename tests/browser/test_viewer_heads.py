import numpy as np
import pytest
from viewer import SENTENCE, T5, number

REQUEST = {"text": SENTENCE, "model": T5, "target_lang": "fr", "beam_size": 1}


def mean_entropy(weights):
    return np.mean([-sum(w * np.log2(w) for w in row if w > 0) for row in weights])


def test_every_head_of_each_kind_shows_its_entropy(viewer, daemon):
    reply = daemon.post("attention", **REQUEST, include=["entropy", "encoder_weights", "decoder_weights"])
    heads = [(layer, head) for layer in range(6) for head in range(8)]
    expected = {
        "Cross": np.mean([step["entropy"] for step in reply["steps"]], axis=0).ravel(),
        "Encoder": [mean_entropy(reply["encoder_weights"][i][j]) for i, j in heads],
        "Decoder": [
            mean_entropy([step["decoder_weights"][i][j] for step in reply["steps"]]) for i, j in heads
        ],
    }
    viewer.open("heads")
    for kind, entropies in expected.items():
        viewer.press(kind)
        assert viewer.numbers(".tile text") == pytest.approx(list(entropies), abs=0.055)


def test_a_head_opens_by_keyboard_and_shows_its_weights(viewer, daemon):
    reply = daemon.post("attention", **REQUEST, layers=[3], heads=[5])
    viewer.open("heads", layer=2, head=4)
    viewer.page.locator(".tile.open").focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        viewer.page.keyboard.press(key)
    assert viewer.texts(".head h2")[0].startswith("Layer 3, head 5")
    weights = reply["steps"][0]["weights"][0][0]
    viewer.page.locator(".head .cell").nth(int(np.argmax(weights))).hover(force=True)
    assert number(viewer.texts(".head figcaption")[0].split()[2]) == pytest.approx(
        100 * max(weights), abs=0.51
    )


def test_switching_heads_off_changes_the_translation(viewer, daemon):
    whole = daemon.post("attention", **REQUEST)["target"]["text"]
    viewer.open("heads", kind="encoder", layer=0, head=1).press("Switch this head off")
    edit = {"ablate": True, "attention": "encoder", "layers": [0]}
    assert viewer.sent("attention")[-1]["edits"] == [edit | {"heads": [1]}]
    viewer.press("Switch its layer off")
    damaged = daemon.post("attention", **REQUEST, guards=True, edits=[edit])["target"]["text"]
    assert damaged != whole
    assert viewer.texts(".outcome .output") == [whole, damaged]
    viewer.visit(viewer.link())
    assert viewer.texts(".outcome .output") == [whole, damaged]
    viewer.press("Switch all on")
    assert viewer.texts(".outcome .output") == [whole]
    viewer.press("Without the encoder's first layer")
    assert viewer.texts(".outcome .output") == [whole, damaged]
