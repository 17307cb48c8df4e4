"""/v1/attend: what attention is, as properties, and what it refuses."""

import numpy as np
import pytest
from daemon import FIXTURES, Daemon

SEEDS = range(8)
UNIT = {"query": [1, 0], "keys": [[1, 0], [0, 1]]}


@pytest.fixture(scope="module")
def daemon():
    with Daemon([FIXTURES / "recurrent-dot"]) as started:
        yield started


@pytest.fixture
def attend(daemon):
    def call(**fields):
        reply = daemon.post("attend", **{name: np.asarray(value).tolist() for name, value in fields.items()})
        return {name: np.asarray(value) for name, value in reply.items()}

    return call


def draw(seed):
    """A query, keys and values, of sizes on both sides of a vector register's."""
    random = np.random.default_rng(seed)
    count, width, value_width = random.integers(2, 70, size=3)
    return (
        random.normal(size=width),
        random.normal(size=(count, width)),
        random.normal(size=(count, value_width)),
    )


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_score_softmax_and_blend_agree_with_numpy(attend, seed):
    query, keys, values = draw(seed)
    reply = attend(query=query, keys=keys, values=values)
    scores = keys @ query / np.sqrt(len(query))
    weights = np.exp(scores) / np.exp(scores).sum()
    assert_close(reply["scores"], scores)
    assert_close(reply["weights"], weights)
    assert_close(reply["weights"].sum(), 1)
    assert_close(reply["context"], weights @ values)
    assert_close(reply["entropy"], -(weights * np.log2(weights)).sum())


@pytest.mark.parametrize("seed", SEEDS)
def test_projections_come_first_and_values_default_to_the_keys_as_given(attend, seed):
    query, keys, _ = draw(seed)
    to_query, to_key = np.random.default_rng(seed).normal(size=(2, 5, len(query))) / len(query)
    reply = attend(query=query, keys=keys, query_projection=to_query, key_projection=to_key)
    assert_close(reply["query"], to_query @ query)
    assert_close(reply["keys"], keys @ to_key.T)
    assert_close(reply["scores"], keys @ to_key.T @ to_query @ query / np.sqrt(5))
    assert_close(reply["context"], reply["weights"] @ keys)


@pytest.mark.parametrize("seed", SEEDS)
def test_raising_one_score_lowers_every_other_share(attend, seed):
    scores = draw(seed)[0]
    before = attend(scores=scores)["weights"]
    scores[0] += 1
    after = attend(scores=scores)["weights"]
    assert after[0] > before[0]
    assert (after[1:] < before[1:]).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_zero_query_is_uniform_and_a_longer_one_lowers_the_entropy(attend, seed):
    query, keys, _ = draw(seed)
    replies = [attend(query=query * length, keys=keys) for length in (0, 0.5, 1, 2, 4)]
    assert_close(replies[0]["weights"], 1 / len(keys))
    assert_close(replies[0]["entropy"], np.log2(len(keys)))
    assert (np.diff([reply["entropy"] for reply in replies]) < 0).all()


def test_a_long_key_beats_a_near_one(attend):
    near, long = [1, 0], [3, 3]
    assert attend(query=[1, 0], keys=[near, long])["weights"].argmax() == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_reordering_the_keys_reorders_the_weights_and_leaves_the_context(attend, seed):
    query, keys, values = draw(seed)
    plain = attend(query=query, keys=keys, values=values)
    for order in (np.arange(len(keys))[::-1], np.random.default_rng(seed).permutation(len(keys))):
        moved = attend(query=query, keys=keys[order], values=values[order])
        assert_close(moved["weights"], plain["weights"][order])
        assert_close(moved["context"], plain["context"])


def test_wide_vectors_saturate_unless_scaled(attend):
    def mean_entropy(width, **scale):
        vectors = np.random.default_rng(width).normal(size=(24, 9, width)).round(3)
        return np.mean([attend(query=drawn[0], keys=drawn[1:], **scale)["entropy"] for drawn in vectors])

    widths = (2, 8, 64, 512)
    plain = [mean_entropy(width, scale=1) for width in widths]
    assert (np.diff(plain) < 0).all()
    assert plain[0] > 2 and plain[-1] < 0.4  # of 3 bits
    assert all(2.3 < mean_entropy(width) < 2.8 for width in widths)


@pytest.mark.parametrize("quarters", range(4))
def test_turning_the_key_projection_moves_the_winner(attend, quarters):
    clockwise = [[1, 0], [0, -1], [-1, 0], [0, 1]]
    turn = np.linalg.matrix_power([[0, -1], [1, 0]], quarters)
    assert attend(query=[1, 0], keys=clockwise, key_projection=turn)["weights"].argmax() == quarters


@pytest.mark.parametrize(
    ("scores", "weights"),
    [
        ([1e30, -1e30, 0], [1, 0, 0]),
        ([1e30, 1e30], [0.5, 0.5]),
        ([-1e30, -1e30], [0.5, 0.5]),
        ([-3e38, 3e38], [0, 1]),
        ([7], [1]),
    ],
)
def test_huge_scores_give_a_valid_softmax(attend, scores, weights):
    reply = attend(scores=scores, values=np.eye(len(scores)))
    assert reply["weights"].tolist() == reply["context"].tolist() == weights
    assert reply["entropy"] == (1 if 0.5 in weights else 0)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({}, "query"),
        ({"query": [1]}, "keys"),
        ({"keys": [[1]]}, "query"),
        (UNIT | {"query": []}, "query"),
        (UNIT | {"keys": []}, "keys"),
        (UNIT | {"keys": [[]]}, "keys"),
        (UNIT | {"keys": [[1, 0], [1]]}, "keys[1]"),
        (UNIT | {"keys": [[1, 0], [1, "2"]]}, "keys[1][1]"),
        (UNIT | {"keys": [[1, 0], [1e39, 0]]}, "keys[1][0]"),
        (UNIT | {"keys": [1, 0]}, "keys"),
        (UNIT | {"query": [1, None]}, "query[1]"),
        (UNIT | {"query": [1, 0, 0]}, "query has 3"),
        (UNIT | {"values": [[1]]}, "values has 1"),
        (UNIT | {"scale": 1e39}, "scale"),
        (UNIT | {"query_projection": [[1, 0, 0]]}, "query_projection has rows of 3"),
        (UNIT | {"key_projection": [[1, 0]]}, "1 after key_projection"),
        (UNIT | {"scores": [1, 2]}, "beside scores"),
        ({"scores": []}, "scores"),
        ({"scores": [1, 2], "scale": 2}, "scale"),
        ({"scores": [1, 2], "values": [[1]]}, "2 scores"),
        ({"query": [1e30], "keys": [[1], [1e30]]}, "scores[1] overflows"),
        ({"query": [1e30], "keys": [[1], [-1e30]]}, "scores[1] overflows"),
        ({"query": [1e30, 1e30], "keys": [[1e30, -1e30]]}, "scores[0] overflows"),
        ({"query": [1e30], "keys": [[0]], "query_projection": [[1e30]]}, "query[0] overflows"),
        ({"query": [0], "keys": [[1], [1e30]], "key_projection": [[1e30]]}, "keys[1][0] overflows"),
    ],
)
def test_bad_input_names_its_place(daemon, fields, named):
    assert named in daemon.refusal(400, "attend", **fields)


def test_limits_are_refused_with_their_figure(daemon):
    assert daemon.post("attend", query=[0] * 4096, keys=[[1] * 4096])["weights"] == [1]
    assert "4096" in daemon.refusal(413, "attend", query=[0] * 4097, keys=[[1] * 4097])
    widening = {"query": [0] * 4096, "key_projection": [[1]] * 4096}
    assert "16000000" in daemon.refusal(413, "attend", keys=[[1]] * 4000, **widening)
    assert "1000000000" in daemon.refusal(413, "attend", keys=[[1]] * 130_000, **widening)
