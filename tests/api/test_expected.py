"""The daemon against what transformers gave for the toy checkpoints (tests/parity/make_fixtures.py)."""

import json
from types import SimpleNamespace

import agreement
import pytest
import safetensors.numpy
from daemon import FIXTURES


@pytest.fixture(params=["toy-t5", "toy-marian"])
def toy(request):
    stem = FIXTURES / "expected" / request.param
    return SimpleNamespace(
        daemon=request.getfixturevalue(request.param.replace("-", "_")),
        trace=safetensors.numpy.load_file(stem.with_suffix(".safetensors")),
        **json.loads(stem.with_suffix(".json").read_text(encoding="utf-8")),
    )


def asking(case):
    return {"text": case["text"], "target_lang": case["target_lang"], "guards": False}


def assert_same(target, expected):
    assert target["ids"] == expected["ids"]
    assert target["text"] == expected["text"]
    assert target["logprobs"] == pytest.approx(expected["logprobs"], abs=agreement.tolerance("logprobs"))


@pytest.mark.parametrize(("search", "beams"), [("greedy", 1), ("beam4", 4)])
def test_search_finds_the_same_tokens(toy, search, beams):
    for case in toy.cases:
        reply = toy.daemon.post("attention", **asking(case), beam_size=beams, max_tokens=toy.max_tokens)
        assert reply["source"]["ids"] == case["source_ids"]
        assert_same(reply["target"], case[search][0])


def test_alternatives_come_in_the_same_order(toy):
    for case in toy.cases:
        options = {"beam_size": 4, "n_best": 4, "max_tokens": toy.max_tokens, "split": "none"}
        (sentence,) = toy.daemon.post("translate", **asking(case), **options)["sentences"]
        for found, expected in zip([sentence, *sentence["alternatives"]], case["beam4"], strict=True):
            assert_same(found["target"], expected)


def test_an_unlikely_target_is_scored_the_same(toy):
    for case in toy.cases:
        expected = case["beam4"][-1]
        reply = toy.daemon.post("attention", **asking(case), target_ids=expected["ids"])
        assert_same(reply["target"], expected)


@pytest.mark.parametrize("binary", [False, True], ids=["json", "safetensors"])
@pytest.mark.parametrize("way", ["greedy", "beam", "target", "prefix"])
def test_every_tensor_agrees_however_the_tokens_were_reached(toy, way, binary):
    case = toy.cases[0]
    expected = case["greedy"][0]
    fields = {
        "greedy": {"beam_size": 1},
        "beam": {"beam_size": 4},
        "target": {"target": expected["text"]},
        "prefix": {"prefix": "La voiture", "beam_size": 4},
    }[way]
    reply, tensors = agreement.inspect(toy.daemon, binary, **asking(case), **fields)
    assert_same(reply["target"], expected)
    assert not agreement.excesses(agreement.distances(reply, tensors, toy.trace))


def test_the_comparison_notices_swapped_heads(toy):
    reply, tensors = agreement.inspect(toy.daemon, **asking(toy.cases[0]))
    swapped = {name: tensor[:, ::-1] for name, tensor in tensors.items()}
    assert set(agreement.excesses(agreement.distances(reply, swapped, toy.trace))) == set(tensors)
