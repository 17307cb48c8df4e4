"""Drawn tokens follow the model's distribution, and a seed fixes them."""

import json
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from daemon import TOY_MARIAN, Daemon

ASK = {"text": "mouse door red", "guards": False}
DRAWS, VOCABULARY = 256, 134
BANNED = [133]  # the toy's bad_words_ids


@pytest.fixture(scope="module")
def roomy():
    with Daemon([TOY_MARIAN], "--max-beam", DRAWS, "--max-candidates", VOCABULARY) as daemon:
        yield daemon


def expected_chances(daemon, before, temperature=1, top_k=VOCABULARY, top_p=1):
    """Of the token after `before`, from the model's own log-probabilities."""
    step = daemon.post("attention", target_ids=[*before, 0], candidates=VOCABULARY, **ASK)["steps"][-1]
    best = [candidate for candidate in step["candidates"] if candidate["id"] not in BANNED][:top_k]
    chances = np.exp(np.array([candidate["logprob"] for candidate in best]) / temperature)
    chances /= chances.sum()
    chances = chances[: np.searchsorted(chances.cumsum(), top_p) + 1]
    return {each["id"]: chance / chances.sum() for each, chance in zip(best, chances, strict=False)}


def drawn(daemon, **settings):
    """The ids of 2,048 short outputs."""
    fields = ASK | {"n_best": DRAWS, "max_tokens": 3, "alignment": False}
    replies = [daemon.post("translate", sample=settings | {"seed": seed}, **fields) for seed in range(8)]
    sentences = [reply["sentences"][0] for reply in replies]
    return [output["target"]["ids"] for one in sentences for output in (one, *one["alternatives"])]


def surprise(tokens, chances):
    """Pearson's chi-squared, with rare tokens pooled, as a normal deviate (Wilson and Hilferty)."""
    counts = Counter(tokens)
    common = [token for token, chance in chances.items() if chance * len(tokens) >= 5]
    seen = np.array([counts[token] for token in common], float)
    due = np.array([chances[token] * len(tokens) for token in common])
    if len(common) < len(chances):
        seen, due = (np.append(row, len(tokens) - row.sum()) for row in (seen, due))
    freedom = len(due) - 1
    assert freedom >= 2
    statistic, variance = ((seen - due) ** 2 / due).sum(), 2 / (9 * freedom)
    return ((statistic / freedom) ** (1 / 3) - 1 + variance) / variance**0.5


@pytest.mark.parametrize(
    "settings",
    [{}, {"temperature": 3}, {"temperature": 3, "top_k": 6}, {"temperature": 2.5, "top_k": 40, "top_p": 0.8}],
)
def test_draws_follow_the_distribution(roomy, settings):
    outputs = drawn(roomy, **settings)
    firsts, chances = [ids[0] for ids in outputs], expected_chances(roomy, [], **settings)
    assert set(firsts) <= set(chances)
    assert surprise(firsts, chances) < 3.09  # p > 0.001
    hotter = settings | {"temperature": 1.25 * settings.get("temperature", 1)}
    assert surprise(firsts, expected_chances(roomy, [], **hotter)) > 3.09, "the test could not tell"


def test_a_second_draw_is_independent_of_the_first(roomy):
    outputs = drawn(roomy, temperature=2)
    usual = Counter(ids[0] for ids in outputs).most_common(1)[0][0]
    seconds = [ids[1] for ids in outputs if ids[0] == usual]
    assert surprise(seconds, expected_chances(roomy, [usual], temperature=2)) < 3.09


def test_a_seed_gives_the_same_reply_alone_in_an_array_and_under_load(toy_marian):
    fields = {"sample": {"temperature": 2, "seed": 2**53 - 1}, "n_best": 3, "max_tokens": 12}
    texts = ["The red car.", "The mouse sleeps. The cow sees a door."]
    alone = [toy_marian.post("translate", text=text, **fields) for text in texts]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: toy_marian.post("translate", text=texts[::-1], **fields), range(4)))
    assert replies == [alone[::-1]] * 4
    assert alone[0]["seed"] == 2**53 - 1
    assert len({str(each["target"]["ids"]) for each in alone[0]["sentences"][0]["alternatives"]}) == 2


def test_a_fresh_seed_is_given_and_replays_on_every_route(toy_marian):
    fields = ASK | {"max_tokens": 12}
    first, second = (toy_marian.post("attention", sample={"temperature": 2}, **fields) for _ in range(2))
    assert first["seed"] != second["seed"]
    assert first["sample"] == {"temperature": 2, "top_k": 0, "top_p": 1, "seed": first["seed"]}
    fields["sample"] = first["sample"]
    assert toy_marian.post("attention", **fields) == first
    assert toy_marian.post("explain", **fields)["target"] == first["target"]
    assert toy_marian.post("translate", **fields)["sentences"][0]["target"] == first["target"]
    events = toy_marian.events("attention", **fields)
    assert [data for name, data in events if name == "step"] == first["steps"]
    assert events[-1][1]["seed"] == first["seed"]
    forced = toy_marian.post("attention", target_ids=first["target"]["ids"], **ASK)
    assert forced["steps"] == first["steps"]


@pytest.mark.parametrize("narrow", [{"top_k": 1}, {"top_p": 1e-9}, {"temperature": 1e-30}])
def test_the_narrowest_settings_are_greedy_and_obey_the_lengths(toy_marian, narrow):
    fields = ASK | {"min_tokens": 9, "max_tokens": 12, "prefix_ids": [5]}
    greedy = toy_marian.post("attention", beam_size=1, **fields)
    assert toy_marian.post("attention", sample=narrow, **fields)["target"] == greedy["target"]


def test_a_model_that_asks_for_sampling_samples_with_its_own_settings(toy_marian, tmp_path):
    file = shutil.copytree(TOY_MARIAN, tmp_path / "toy-marian") / "generation_config.json"
    own = {"temperature": 1.5, "top_k": 7, "top_p": 0.75}
    file.write_text(json.dumps(json.loads(file.read_text()) | own | {"do_sample": True}))
    with Daemon([file.parent]) as daemon:
        reply = daemon.post("translate", **ASK)
        assert reply == toy_marian.post("translate", sample=own | {"seed": reply["seed"]}, **ASK)
        mixed = daemon.post("translate", sample={"top_k": 0, "seed": 1}, **ASK)
        assert mixed["sample"] == own | {"top_k": 0, "seed": 1}
        for search in ({"sample": False}, {"beam_size": 2}):
            assert daemon.post("translate", **ASK, **search) == toy_marian.post("translate", **ASK, **search)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        *(({"sample": {"temperature": value}}, "sample.temperature") for value in (0, -1, "hot")),
        *(({"sample": {"top_p": value}}, "sample.top_p") for value in (0, 1.5)),
        *(({"sample": {"top_k": value}}, "sample.top_k") for value in (-1, 1.5)),
        *(({"sample": {"seed": value}}, "sample.seed") for value in (-1, 0.5, 2**53)),
        ({"sample": {"top": 1}}, "sample.top"),
        ({"sample": 1}, "sample"),
        ({"sample": {}, "beam_size": 2}, "beam_size"),
    ],
)
def test_bad_settings_are_named(toy_marian, fields, named):
    assert named in toy_marian.refusal(400, "translate", **ASK, **fields)
