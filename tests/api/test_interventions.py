"""Hidden states, the lens, occlusion, edits of states and source_ids. tests/parity checks their numbers."""

import numpy as np
import pytest
from daemon import FIXTURES, Daemon

ASK = {"text": "The red car sleeps.", "target": "La voiture rouge dort.", "target_lang": "fr"}
OTHER = {"text": "The red cow sleeps.", "target": "La vache rouge dort."}
HIDDEN = ["encoder_hidden", "decoder_hidden"]


@pytest.fixture(scope="module")
def width(toy_t5):
    return toy_t5.client.get("/v1/models").json()["models"][0]["width"]


def logprobs(daemon, *edits, **fields):
    return daemon.post("attention", edits=list(edits), include=[], **ASK | fields)["target"]["logprobs"]


def test_new_captures_are_the_same_in_every_form_of_reply(toy_t5):
    names = [*HIDDEN, "encoder_position_bias", "decoder_position_bias"]
    fields = ASK | {"include": [*names, "lens", "encoder_states"], "layers": [-1, 0], "heads": [1]}
    reply, (rest, tensors) = toy_t5.post("attention", **fields), toy_t5.tensors("attention", **fields)
    for name in ("encoder_hidden", "encoder_position_bias"):
        np.testing.assert_array_equal(np.float32(reply[name]), tensors[name])
    np.testing.assert_array_equal(tensors["encoder_hidden"][-1], tensors["encoder_states"])
    for at, step in enumerate(reply["steps"]):
        np.testing.assert_array_equal(np.float32(step["decoder_hidden"]), tensors["decoder_hidden"][:, at])
        bias = tensors["decoder_position_bias"][:, :, at, : at + 1]
        np.testing.assert_array_equal(np.float32(step["decoder_position_bias"]), bias)
        assert rest["steps"][at]["lens"] == step["lens"]
        assert step["lens"][0]["written_logprob"] == step["logprob"] != step["lens"][1]["written_logprob"]
    assert [data for name, data in toy_t5.events("attention", **fields) if name == "step"] == reply["steps"]


def test_hidden_states_are_those_of_the_winning_beam(toy_marian):
    fields = {"text": "mouse door red", "include": [*HIDDEN, "lens"]}
    searched = toy_marian.post("attention", beam_size=4, **fields)
    assert toy_marian.post("attention", target_ids=searched["target"]["ids"], **fields) == searched


def test_an_array_of_texts_has_numbered_tensors(toy_t5):
    fields = {"text": ["The red car.", "cow " * 2000, "42", "The mouse."], "target_lang": "fr"}
    replies, tensors = toy_t5.tensors("attention", include=["weights", "keys"], **fields)
    assert set(tensors) == {"0.weights", "0.keys", "3.weights", "3.keys"}
    assert replies[1]["error"]["status"] == 413
    alone, own = toy_t5.tensors("attention", include=["weights", "keys"], **fields | {"text": "The mouse."})
    assert replies[3] == alone
    for name, tensor in own.items():
        np.testing.assert_array_equal(tensors[f"3.{name}"], tensor)


def test_an_occluded_token_might_as_well_be_another(toy_t5):
    ids = toy_t5.post("tokenize", text=ASK["text"], target_lang="fr")["source"]["ids"]
    plain, hidden = (
        [logprobs(toy_t5, *edits, text=None, source_ids=[*ids[:-3], id, *ids[-2:]]) for id in (7, 9)]
        for edits in ([], [{"occlude": [-3]}])
    )
    assert plain[0] != plain[1]
    assert hidden[0] == hidden[1]


@pytest.mark.parametrize("model", ["recurrent-additive", "recurrent-none"])
def test_a_recurrent_model_passes_over_an_occluded_token(model):
    ids, fields = [5, 9, 12, 7, 2], {"include": [], "target_ids": [8, 6, 2]}
    with Daemon([FIXTURES / model]) as daemon:
        why = daemon.post("explain", method="occlusion", source_ids=ids, target_ids=fields["target_ids"])
        for at in range(len(ids)):
            shorter = daemon.post("attention", source_ids=ids[:at] + ids[at + 1 :], **fields)
            fall = np.subtract(why["target"]["logprobs"], shorter["target"]["logprobs"])
            np.testing.assert_allclose(np.array(why["source_attribution"])[:, at], fall, atol=1e-5)
        assert daemon.client.get("/v1/models").json()["models"][0]["methods"] == ["occlusion"]
        for method in ("alti", "rollout"):
            assert method in daemon.refusal(400, "explain", text="cow", method=method)
        for capture in (*HIDDEN, "lens"):
            assert capture in daemon.refusal(400, "attention", text="cow", include=[capture])
        edits = [{"state": "encoder", "scale": 2}]
        assert "edits[0].state" in daemon.refusal(400, "attention", text="cow", include=[], edits=edits)


def test_patching_a_whole_layer_gives_the_other_run(toy_t5):
    assert logprobs(toy_t5, {"state": "encoder", "layers": [0], "from": OTHER}) == logprobs(
        toy_t5, text=OTHER["text"]
    )
    donor = OTHER | {"target": ASK["target"]}
    assert logprobs(toy_t5, {"state": "decoder", "layers": [-1], "from": donor}) == logprobs(toy_t5, **donor)


def test_a_patch_serves_each_text_of_an_array_and_a_stream(toy_t5):
    fields = {"target_lang": "fr", "edits": [{"state": "encoder", "from": {"text": OTHER["text"]}}]}
    replies = toy_t5.post("attention", text=[ASK["text"], "The car."], **fields)
    assert replies[0]["target"] == toy_t5.post("attention", text=OTHER["text"], target_lang="fr")["target"]
    assert "edits[0].from" in replies[1]["error"]["detail"]
    assert toy_t5.events("attention", text=ASK["text"], **fields)[-1][1]["target"] == replies[0]["target"]


def test_a_patch_from_a_free_run_steers_a_search(toy_t5):
    edits = [{"state": "decoder", "layers": [-1], "from": {"text": "The mouse sees a door."}}]
    steered = toy_t5.post("attention", text=ASK["text"], target_lang="fr", edits=edits)
    assert (
        steered["target"]
        == toy_t5.post("attention", text="The mouse sees a door.", target_lang="fr")["target"]
    )


def test_edits_of_a_state_apply_in_their_order_and_show_in_the_reply(toy_t5, width):
    place = {"state": "decoder", "layers": [0], "steps": [3, 1]}
    effects = [{"set": [[1] * width, [2] * width]}, {"scale": 3}, {"add": [0.5] * width}]
    states = toy_t5.tensors("attention", include=HIDDEN, edits=[place | each for each in effects], **ASK)[1]
    plain = toy_t5.tensors("attention", include=HIDDEN, **ASK)[1]
    plain["decoder_hidden"][1, [3, 1]] = [[3.5], [6.5]]
    np.testing.assert_array_equal(states["decoder_hidden"][:2], plain["decoder_hidden"][:2])
    np.testing.assert_array_equal(states["encoder_hidden"], plain["encoder_hidden"])


@pytest.mark.parametrize("route", ["attention", "explain"])
def test_an_edit_that_reaches_nothing_is_named(toy_t5, route):
    def unused(*edits, **fields):
        warnings = toy_t5.post(route, edits=list(edits), **ASK | fields)["warnings"]
        return [warning["detail"].split()[0] for warning in warnings if warning["code"] == "unused_edit"]

    last = len(logprobs(toy_t5)) - 1
    late = {"state": "decoder", "steps": [last + 1], "scale": 0}
    assert unused({"steps": [last, 99], "ablate": True}, late, {"steps": [99], "mask": [0]}) == [
        "edits[1]",
        "edits[2]",
    ]
    assert unused({"occlude": [0]}) == []
    assert unused({"occlude": [0]}, text="42", target=None) == ["edits[0]"]


def test_source_ids_stand_for_a_text(toy_t5):
    bare = toy_t5.post("attention", text="The red car.", target_lang="fr", guards=False)
    ids = bare["source"]["ids"]
    reply = toy_t5.post("attention", source_ids=ids)
    assert reply["steps"] == bare["steps"]
    assert reply["source"]["text"].endswith("The red car.")
    assert toy_t5.post("attention", source_ids=[ids, ids]) == [reply] * 2
    mixed = toy_t5.post("attention", text=[None, "The red car."], source_ids=[ids, None], target_lang="fr")
    assert [each["steps"] for each in mixed] == [bare["steps"]] * 2


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"edits": [{"state": "encoder", "set": [1, 2]}]}, "edits[0].set has 2 numbers"),
        ({"edits": [{"ablate": True}, {"state": "decoder", "add": [[1], [2]]}]}, "edits[1].add"),
        ({"edits": [{"state": "encoder", "set": []}]}, "edits[0].set"),
        ({"edits": [{"state": "encoder", "from": {"text": "The car."}}]}, "edits[0].from has"),
        ({"edits": [{"state": "decoder", "from": OTHER | {"target": "La"}}]}, "edits[0].from has"),
        ({"edits": [{"state": "decoder", "steps": [99], "from": {"text": "The car."}}]}, "edits[0].steps[0]"),
        ({"edits": [{"state": "decoder", "from": {"text": "42"}}]}, "edits[0].from.text"),
        ({"edits": [{"state": "decoder", "from": {}}]}, "edits[0].from"),
        ({"edits": [{"state": "encoder", "scale": 1, "positions": [99]}]}, "edits[0].positions[0]"),
        ({"edits": [{"state": "encoder", "scale": 1, "steps": [0]}]}, "edits[0].steps"),
        ({"edits": [{"state": "decoder", "scale": 1, "positions": [0]}]}, "edits[0].positions"),
        ({"edits": [{"state": "decoder", "scale": 1, "heads": [0]}]}, "edits[0].heads"),
        ({"edits": [{"state": "decoder", "scale": 1, "layers": [9]}]}, "edits[0].layers[0]"),
        ({"edits": [{"state": "decoder", "scale": 3e38}]}, "overflow"),
        ({"edits": [{"state": "cross", "scale": 1}]}, "edits[0].state"),
        ({"edits": [{"scale": 1}]}, "edits[0].state"),
        ({"edits": [{"state": "encoder", "ablate": True}]}, "edits[0].state"),
        ({"edits": [{"occlude": [0], "layers": [0]}]}, "edits[0].occlude"),
        ({"edits": [{"occlude": [99]}]}, "edits[0].occlude[0]"),
        (
            {"text": None, "source_ids": [5, 1], "edits": [{"occlude": [0]}, {"occlude": [1]}]},
            "edits[1].occlude",
        ),
        ({"text": None, "source_ids": [5, 99999]}, "source_ids[1]"),
        ({"text": None, "source_ids": []}, "source_ids"),
        ({"source_ids": [5]}, "source_ids"),
    ],
)
def test_bad_input_names_its_place(toy_t5, fields, named):
    assert named in toy_t5.refusal(400, "attention", **ASK | fields)


def test_rows_must_match_their_places(toy_t5, width):
    edits = [{"state": "encoder", "positions": [0], "set": [[0] * width] * 2}]
    assert "edits[0].set has 2 rows" in toy_t5.refusal(400, "attention", edits=edits, **ASK)


def test_only_t5_has_a_position_bias(toy_marian):
    assert "encoder_position_bias" in toy_marian.refusal(
        400, "attention", text="cow", include=["encoder_position_bias"]
    )
