"""The recurrent architecture against what the recipe's PyTorch model computed, for every score."""

import json
import shutil

import numpy as np
import pytest
from daemon import FIXTURES, Daemon, run

SCORES = ["dot", "additive", "none"]
ATTENDING = SCORES[:2]
TEXT = "the blue door is closed and the green flower falls."


def cases(score):
    lines = (FIXTURES / f"recurrent-{score}" / "expected.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def per_step(reply, name):
    return np.array([step[name][0][0] for step in reply["steps"]])


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-4)


@pytest.fixture(scope="module")
def toys():
    with Daemon([FIXTURES / f"recurrent-{score}" for score in SCORES]) as daemon:
        daemon.models = dict(zip(SCORES, daemon.client.get("/v1/models").json()["models"], strict=True))
        yield daemon


def ask(toys, score, route, **fields):
    return toys.post(route, **{"model": toys.models[score]["id"], "guards": False, "beam_size": 1} | fields)


@pytest.mark.parametrize("score", SCORES)
def test_greedy_tokens_are_pytorchs(toys, score):
    for case in cases(score):
        reply = ask(toys, score, "translate", text=case["text"], max_tokens=case["max_tokens"], split="none")
        (sentence,) = reply["sentences"]
        assert sentence["source"]["ids"] == case["source_ids"]
        assert sentence["target"]["ids"] == case["ids"]
        assert_close(sentence["target"]["logprobs"], case["logprobs"])


@pytest.mark.parametrize("forced", [False, True])
@pytest.mark.parametrize("score", ATTENDING)
def test_attention_is_pytorchs(toys, score, forced):
    include = ["weights", "context", "contributions", "encoder_states"]
    for case in cases(score):
        how = {"target_ids": case["ids"]} if forced else {"max_tokens": case["max_tokens"]}
        reply = ask(toys, score, "context", text=case["text"], include=include, **how)
        assert reply["target"]["ids"] == case["ids"]
        assert_close(reply["target"]["logprobs"], case["logprobs"])
        assert_close(reply["encoder_states"], case["encoder_states"])
        for name in ("weights", "context", "contributions"):
            assert_close(per_step(reply, name), case[name])


@pytest.mark.parametrize("score", SCORES)
def test_a_batch_gives_the_bits_of_lone_requests(toys, score):
    texts = [case["text"] for case in cases(score)]
    together = ask(toys, score, "translate", text=texts, beam_size=3)
    assert together == [ask(toys, score, "translate", text=text, beam_size=3) for text in texts]


@pytest.mark.parametrize("score", ATTENDING)
def test_the_numbers_belong_to_the_winning_beam(toys, score):
    found = ask(toys, score, "context", text=TEXT, beam_size=4)
    assert (
        found["steps"] == ask(toys, score, "context", text=TEXT, target_ids=found["target"]["ids"])["steps"]
    )


@pytest.mark.parametrize("score", ATTENDING)
def test_context_is_the_weighted_sum_of_the_values(toys, score):
    reply = ask(toys, score, "context", text=TEXT, include=["weights", "context", "values"])
    assert_close(per_step(reply, "weights").sum(axis=1), 1)
    assert_close(per_step(reply, "weights") @ reply["values"][0][0], per_step(reply, "context"))


def test_dot_scores_are_plain_products(toys):
    reply = ask(toys, "dot", "attention", text=TEXT, include=["scores", "query", "keys"])
    assert toys.models["dot"]["score_scale"] == 1
    assert toys.models["additive"].get("score_scale") is None
    assert_close(per_step(reply, "query") @ np.transpose(reply["keys"][0][0]), per_step(reply, "scores"))


@pytest.mark.parametrize("name", ["query", "scores", "weights"])
@pytest.mark.parametrize("score", ATTENDING)
def test_an_edit_that_restates_the_models_own_numbers_changes_nothing(toys, score, name):
    include = ["query", "scores", "weights", "context"]
    plain = ask(toys, score, "context", text=TEXT, include=include)
    edits = [{"steps": [step["step"]], name: step[name][0][0]} for step in plain["steps"]]
    edited = ask(toys, score, "context", text=TEXT, include=include, edits=edits)
    assert edited["target"]["ids"] == plain["target"]["ids"]
    assert_close(per_step(edited, "context"), per_step(plain, "context"))
    if name != "weights":  # weights are scaled to sum to 1 again, which may move their last bit
        assert edited["steps"] == plain["steps"]


@pytest.mark.parametrize(
    "edit",
    [{"query": [0] * 20}, {"temperature": 50}, {"mask": [0, 1, 2, 3, 4, 5]}, {"ablate": True}],
    ids=lambda edit: next(iter(edit)),
)
@pytest.mark.parametrize("score", ATTENDING)
def test_an_edit_reaches_the_decoder_at_its_own_step(toys, score, edit):
    plain = ask(toys, score, "context", text=TEXT)["target"]
    edited = ask(toys, score, "context", text=TEXT, target_ids=plain["ids"], edits=[{"steps": [2]} | edit])
    before, after = plain["logprobs"], edited["target"]["logprobs"]
    assert after[:2] == before[:2]
    assert after[2] != before[2]
    assert after[3] != before[3], "the writer LSTM should carry the blend on to the next step"


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("score", ATTENDING)
def test_a_stream_gives_the_same_steps(toys, score, beam):
    fields = {"model": toys.models[score]["id"], "text": TEXT, "beam_size": beam}
    streamed = [data for name, data in toys.events("context", **fields) if name == "step"]
    assert streamed == toys.post("context", **fields)["steps"]


def test_a_fixed_summary_translates_but_has_no_attention_to_show(toys):
    assert ask(toys, "none", "translate", text=TEXT)["sentences"][0]["alignment"] is None
    fields = {"model": toys.models["none"]["id"], "text": TEXT}
    assert toys.post("align", target="la porte", **fields)["alignment"] is None
    for route in ("attention", "context"):
        assert "attention" in toys.refusal(400, route, **fields)


@pytest.mark.parametrize("name", ["decoder_weights", "encoder_weights", "encoder_keys"])
def test_there_is_no_self_attention_to_show(toys, name):
    assert name in toys.refusal(400, "attention", text=TEXT, include=[name])


@pytest.mark.parametrize("score", SCORES)
def test_int8_stays_near_float32(score):
    case = cases(score)[0]
    with Daemon([FIXTURES / f"recurrent-{score}"], "--precision", "int8") as daemon:
        (sentence,) = daemon.post("translate", text=case["text"], beam_size=1)["sentences"]
    assert sentence["target"]["ids"] == case["ids"]
    np.testing.assert_allclose(sentence["target"]["logprobs"], case["logprobs"], atol=0.1)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"format_version": 2, "width": "changed in version 2"}, ['"format_version" is 2', "upgrade"]),
        ({"format_version": None}, ["format_version"]),
        ({"score": "cosine"}, ["cosine", "additive"]),
        ({"score": "additive"}, ["query_projection.weight"]),
        ({"width": 21}, ["width", "even"]),
        ({"width": 22}, ["embedding.weight"]),
        ({"encoder_layers": 3}, ["encoder.2"]),
        ({"vocab_size": 8000}, ["vocab_size", "spiece.model"]),
        ({"target_lang": "French"}, ["target_lang", "ISO"]),
    ],
)
def test_a_faulty_checkpoint_is_refused_by_name(tmp_path, change, named):
    folder = shutil.copytree(FIXTURES / "recurrent-dot", tmp_path / "model")
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    ended = run("serve", folder, "--port", 0, "--threads", 1)
    assert ended.returncode > 0
    for words in named:
        assert words in ended.stderr
