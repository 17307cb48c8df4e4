"""All six edits, on both architectures."""

import math

import numpy as np
import pytest
from daemon import FIXTURES, TOY_MARIAN, TOY_T5, Daemon

CAR = "The red car is parked outside."
MODELS = [TOY_T5, TOY_MARIAN, FIXTURES / "recurrent-dot", FIXTURES / "recurrent-additive"]
INCLUDE = ["weights", "scores", "query", "context", "keys", "values", "contributions"]


class Subject:
    """One model, held to its own output so that edits change numbers and not tokens."""

    def __init__(self, daemon, path):
        self.daemon = daemon
        self.fields = {"text": CAR, "include": INCLUDE, "guards": False, "min_tokens": 6, "max_tokens": 20}
        self.fields |= {"target_lang": "fr"} if path == TOY_T5 else {}
        self.plain = daemon.post("attention", **self.fields)
        self.fields["target_ids"] = self.plain["target"]["ids"]
        self.length = len(self.plain["source"]["ids"])

    def edited(self, *edits):
        return self.daemon.post("attention", edits=list(edits), **self.fields)

    def refusal(self, *edits):
        return self.daemon.refusal(400, "attention", edits=list(edits), **self.fields)


@pytest.fixture(scope="module", params=MODELS, ids=lambda path: path.name)
def subject(request):
    with Daemon([request.param]) as daemon:
        yield Subject(daemon, request.param)


AT = {"steps": [2], "layers": [-1], "heads": [-1]}


def head(reply, name, step=2):
    """The numbers of the head that AT selects. A hidden score reads as NaN."""
    return np.array(reply["steps"][step][name][-1][-1], dtype=float)


def softmax(scores):
    shares = np.exp(scores - scores.max())
    return shares / shares.sum()


def assert_head(subject, reply, weights):
    """The head has these weights, its context follows them, and the model felt it there and not before."""
    assert head(reply, "weights") == pytest.approx(weights, abs=1e-5)
    assert head(reply, "context") == pytest.approx(weights @ np.array(reply["values"][-1][-1]), abs=1e-4)
    assert reply["steps"][:2] == subject.plain["steps"][:2]
    assert reply["target"]["logprobs"][2:] != subject.plain["target"]["logprobs"][2:]


def test_restating_the_models_own_scores_or_query_changes_nothing(subject):
    for name in ("scores", "query"):
        assert subject.edited(AT | {name: head(subject.plain, name).tolist()}) == subject.plain


def test_a_query_aims_the_head_as_it_did_at_its_own_step(subject):
    query = head(subject.plain, "query", step=5)
    reply = subject.edited(AT | {"query": query.tolist()})
    assert np.array_equal(head(reply, "query"), query)
    assert_head(subject, reply, head(subject.plain, "weights", step=5))


def test_scores_go_through_the_softmax(subject):
    scores = np.linspace(-2, 2, subject.length)
    assert_head(subject, subject.edited(AT | {"scores": scores.tolist()}), softmax(scores))
    extreme = [1e30] + [-1e30] * (subject.length - 1)
    assert_head(subject, subject.edited(AT | {"scores": extreme}), np.eye(subject.length)[0])


def test_temperature_divides_the_scores(subject):
    scores = head(subject.plain, "scores") / 8
    reply = subject.edited(AT | {"temperature": 8})
    assert head(reply, "scores") == pytest.approx(scores)
    assert_head(subject, reply, softmax(scores))


def test_a_mask_hides_tokens(subject):
    weights = head(subject.plain, "weights")
    best = int(weights[:-1].argmax())
    scores = head(subject.plain, "scores")
    scores[[best, -1]] = -math.inf
    reply = subject.edited(AT | {"mask": [best, -1]})
    assert np.array_equal(np.isnan(head(reply, "scores")), np.isinf(scores))
    assert_head(subject, reply, softmax(scores))


def test_weights_are_scaled_to_sum_to_one(subject):
    weights = np.zeros(subject.length)
    weights[:2] = 0.75, 0.25
    reply = subject.edited(AT | {"weights": (weights * 4e38).tolist()})
    assert head(reply, "scores")[:2] == pytest.approx(np.log(weights[:2]))
    assert_head(subject, reply, weights)


def test_ablation_zeroes_the_context_and_leaves_the_weights(subject):
    reply = subject.edited(AT | {"ablate": True})
    assert not head(reply, "context").any()
    assert not head(reply, "contributions").any()
    assert np.array_equal(head(reply, "weights"), head(subject.plain, "weights"))
    assert reply["target"]["logprobs"] != subject.plain["target"]["logprobs"]


@pytest.mark.parametrize("attention", ["encoder", "decoder"])
def test_self_attention_can_be_ablated_where_there_is_any(subject, attention):
    edit = {"ablate": True, "attention": attention, "layers": [0]}
    if "recurrent" in subject.plain["model"]:
        assert "no self-attention" in subject.refusal(edit)
        return
    reply = subject.edited(edit)
    assert reply["target"]["logprobs"] != subject.plain["target"]["logprobs"]
    assert (reply["keys"] == subject.plain["keys"]) == (attention == "decoder")


def test_edits_apply_in_the_order_of_their_kinds(subject):
    scores = np.linspace(-2, 2, subject.length)
    reply = subject.edited(AT | {"mask": [0]}, AT | {"temperature": 2}, AT | {"scores": scores.tolist()})
    scores[0] = -math.inf
    assert_head(subject, reply, softmax(scores / 2))


def test_hiding_everything_and_overflowing_are_errors(subject):
    positions = list(range(subject.length))
    assert "edits[0].mask hides all" in subject.refusal({"mask": positions})
    assert "hide" in subject.refusal({"mask": positions[:2]}, AT | {"mask": positions[2:]})
    assert "overflow" in subject.refusal(
        {"scores": [-3e38] + [0] * (subject.length - 1)}, {"temperature": 0.01}
    )


def test_an_edit_steers_every_beam(toy_marian):
    fields = {"text": CAR, "edits": [{"ablate": True}], "include": ["context"], "max_tokens": 12}
    searched = toy_marian.post("attention", **fields)
    assert (
        searched["target"]["text"] != toy_marian.post("attention", text=CAR, max_tokens=12)["target"]["text"]
    )
    assert (
        toy_marian.post("attention", target_ids=searched["target"]["ids"], **fields)["steps"]
        == searched["steps"]
    )
