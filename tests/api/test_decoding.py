"""Search as a caller sees it: alternatives, prefixes, forced targets and streams."""

import json

import pytest
from daemon import FIXTURES, Daemon

CAR = "The red car is parked outside."
UNSURE = "A quiet woman parked the blue school outside 7"
EVERYTHING = [
    *["weights", "scores", "entropy", "query", "context", "keys", "values", "contributions", "candidates"],
    *[
        "decoder_weights",
        "encoder_weights",
        "encoder_queries",
        "encoder_keys",
        "encoder_values",
        "encoder_states",
    ],
]


@pytest.fixture(params=["toy_t5", "toy_marian"])
def toy(request):
    """Posts to a toy model, into French and without guards."""
    daemon = request.getfixturevalue(request.param)
    common = {"guards": False} | ({"target_lang": "fr"} if request.param == "toy_t5" else {})
    return daemon, common


def test_n_best_gives_the_beams_that_transformers_returns(toy_marian):
    expected = json.loads((FIXTURES / "expected" / "toy-marian.json").read_text())
    for case in expected["cases"]:
        fields = {"guards": False, "split": "none", "n_best": 4, "max_tokens": expected["max_tokens"]}
        (sentence,) = toy_marian.post("translate", text=case["text"], **fields)["sentences"]
        outputs = [sentence, *sentence["alternatives"]]
        assert [output["target"]["ids"] for output in outputs] == [beam["ids"] for beam in case["beam4"]]
        for output, beam in zip(outputs, case["beam4"], strict=True):
            assert output["target"]["logprobs"] == pytest.approx(beam["logprobs"], abs=1e-3)


def test_each_alternative_has_its_own_alignment(toy):
    daemon, common = toy
    (sentence,) = daemon.post("translate", text=CAR, n_best=3, **common)["sentences"]
    assert len(sentence["alternatives"]) == 2
    for output in sentence["alternatives"]:
        forced = daemon.post("align", text=CAR, target_ids=output["target"]["ids"], **common)
        assert output["alignment"]["matrix"] == forced["alignment"]["matrix"]
        assert output["score"] == forced["score"]


@pytest.mark.parametrize("beam_size", [1, 4])
def test_a_prefix_starts_the_output_and_the_model_goes_on(toy, beam_size):
    daemon, common = toy
    reply = daemon.post("translate", text=CAR, prefix="Une", beam_size=beam_size, **common)
    assert reply["translation"].startswith("Une ")
    assert reply["translation"].endswith("dehors.")
    assert min(reply["sentences"][0]["target"]["logprobs"]) < -2


def test_any_start_of_a_greedy_result_leads_back_to_it(toy):
    daemon, common = toy
    fields = {"text": CAR, "beam_size": 1, **common}
    whole = daemon.post("attention", **fields)
    ids = whole["target"]["ids"]
    for count in (1, 5, len(ids) - 1, len(ids)):
        assert daemon.post("attention", prefix_ids=ids[:count], **fields) == whole


def test_lengths_count_after_a_prefix_and_never_bind_a_target(toy):
    daemon, common = toy
    ids = daemon.post("attention", text=CAR, **common)["target"]["ids"]
    cut = daemon.post("attention", text=CAR, prefix_ids=ids[:4], max_tokens=3, **common)
    assert (len(cut["steps"]), cut["finish"]) == (7, "length")
    forced = daemon.post("attention", text=CAR, target_ids=ids, max_tokens=3, **common)
    assert (forced["target"]["ids"], forced["finish"]) == (ids, "end")


@pytest.mark.parametrize("beam_size", [1, 4])
@pytest.mark.parametrize("text", [CAR, UNSURE])
def test_a_streams_steps_equal_the_whole_replys(toy, text, beam_size):
    daemon, common = toy
    fields = {"text": text, "beam_size": beam_size, "include": EVERYTHING, **common}
    events = daemon.events("attention", **fields)
    steps = daemon.post("attention", **fields)["steps"]
    assert [name for name, _ in events] == ["source", *["step"] * len(steps), "done"]
    assert [data for name, data in events if name == "step"] == steps


def test_a_streams_sentences_equal_the_whole_replys(toy):
    daemon, common = toy
    text = f"{CAR} Hello.\n\n42\nThe mouse sleeps. " * 20
    events = daemon.events("translate", text=text, **common)
    sentences = daemon.post("translate", text=text, **common)["sentences"]
    assert [data for name, data in events if name == "sentence"] == sentences


def test_a_model_without_attention_translates_and_refuses_to_show_any():
    text = "the red car is here."
    with Daemon([FIXTURES / "recurrent-none"]) as daemon:
        reply = daemon.post("translate", text=text)
        assert reply["sentences"][0]["alignment"] is None
        assert daemon.post("align", text=text, target=reply["translation"])["alignment"] is None
        for route in ("attention", "context"):
            assert "has no attention" in daemon.refusal(400, route, text=text)
        steps = daemon.post("attention", text=text, include=["candidates"], beam_size=1, guards=False)[
            "steps"
        ]
        assert all(step["candidates"][0]["id"] == step["id"] for step in steps)
