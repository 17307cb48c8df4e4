"""Each generation setting, which must both change what transformers writes and be followed."""

import near_ties
import pytest
from comparison import SEARCHES, Comparison, Tally
from reference import Reference
from trial import TEXTS, comparing, rewrite

BOTH = {name: SEARCHES[name] for name in ("greedy", "beam 4")}
BASE = {"max_length": 40, "no_repeat_ngram_size": 0, "renormalize_logits": False}


def common_tokens(outputs):
    return outputs[0][0][1:4]


# name: (settings for both runs, the setting under test, from the outputs without it)
SETTINGS = {
    "min_length": ({}, lambda _: {"min_length": 16}),
    "min_new_tokens": ({}, lambda _: {"min_new_tokens": 15}),
    "max_length": ({}, lambda _: {"max_length": 5}),
    "max_new_tokens": ({}, lambda _: {"max_new_tokens": 4}),
    "forced_bos_token_id": ({}, lambda _: {"forced_bos_token_id": 20}),
    "forced_eos_token_id": ({"max_length": 5}, lambda _: {"forced_eos_token_id": None}),
    "bad_word": ({}, lambda outputs: {"bad_words_ids": [common_tokens(outputs)[:1]]}),
    "bad_phrase": ({}, lambda outputs: {"bad_words_ids": [common_tokens(outputs)]}),
    "suppress_tokens": ({}, lambda outputs: {"suppress_tokens": common_tokens(outputs)}),
    "no_repeat_ngram_size": ({"min_length": 30}, lambda _: {"no_repeat_ngram_size": 2}),
    "repetition_penalty": ({"min_length": 20}, lambda _: {"repetition_penalty": 1.8}),
    "length_penalty": ({}, lambda _: {"length_penalty": 4.0}),
    "negative_length_penalty": ({}, lambda _: {"length_penalty": -3.0}),
    "early_stopping": ({"length_penalty": 4.0}, lambda _: {"early_stopping": True}),
    "early_stopping_never": ({"length_penalty": 4.0}, lambda _: {"early_stopping": "never"}),
    "renormalize_logits": ({"min_length": 20}, lambda _: {"renormalize_logits": True}),
}


def outputs_of(folder, family):
    direction = ("en", "fr") if family == "marian" else (None, None)
    comparison = Comparison(None, Reference(folder), direction, Tally())
    return [found for fields in BOTH.values() for found in comparison.expected(TEXTS, fields)]


# The toy Marian writes the same with and without early stopping, so it would prove nothing there.
CASES = [("bart", name) for name in SETTINGS] + [
    ("marian", name) for name in SETTINGS if name != "early_stopping"
]


@pytest.mark.parametrize(("family", "name"), CASES)
def test_setting(copy, family, name):
    folder, (shared, setting) = copy(family), SETTINGS[name]
    rewrite(folder / "generation_config.json", **BASE | shared)
    without = outputs_of(folder, family)
    rewrite(folder / "generation_config.json", **setting(without))
    assert outputs_of(folder, family) != without
    with comparing(folder, family) as comparison:
        comparison.searches(TEXTS, BOTH)
        comparison.alternatives(TEXTS[:2])


@pytest.mark.parametrize("family", ["t5", "m2m100"])
def test_request_fields(checkpoint, family):
    searches = {
        "short": {"beam_size": 3, "max_tokens": 4},
        "long": {"beam_size": 2, "min_tokens": 18, "max_tokens": 30},
        "greedy and long": {"beam_size": 1, "min_tokens": 18, "max_tokens": 30},
        "wide": {"beam_size": 16, "length_penalty": 0.6},
    }
    with comparing(checkpoint(family), family) as comparison:
        comparison.searches(TEXTS, searches)
        comparison.limit = {"min_tokens": 15, "max_tokens": 15}  # both count what follows the prefix
        for beams in (1, 4):
            comparison.prefixes(TEXTS, "La voiture", beams)


@pytest.mark.parametrize("beams", [1, 4])
def test_a_clear_difference_is_no_near_tie(checkpoint, beams):
    tally = Tally()
    comparison = Comparison(None, Reference(checkpoint("t5")), ("en", "fr"), tally)
    ranked = comparison.expected(TEXTS, comparison.limit | {"beam_size": 8, "n_best": 8})
    for text, hypotheses in zip(TEXTS, ranked, strict=True):
        comparison.check_ids("search", text, hypotheses[-1:], [], comparison.limit | {"beam_size": beams})
    # A toy's weights differ between processors, and now and then an eighth best is a true near tie.
    assert len(tally.faults) >= 0.7 * len(TEXTS)


@pytest.mark.parametrize("beams", [1, 4])
def test_a_twin_token_is_a_near_tie(checkpoint, beams):
    reference = Reference(checkpoint("t5"))
    frame, options = reference.frame("en", "fr"), {"num_beams": beams, "max_new_tokens": 30}
    source, twin = frame.source_ids(TEXTS[0]), reference.config.vocab_size - 1
    original = reference.generate(frame, [source], (), options)[0][-2]
    reference.model.shared.weight.data[twin] = reference.model.shared.weight.data[original]
    (theirs,) = reference.generate(frame, [source], (), options)
    ours = [{original: twin, twin: original}.get(token, token) for token in theirs]
    assert ours != theirs
    assert near_ties.margin(reference, frame, source, (), options, ours, theirs) < near_ties.NEAR
