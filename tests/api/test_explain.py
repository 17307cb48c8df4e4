"""/v1/explain and /v1/heads, against the daemon's other routes. tests/parity checks their numbers."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import wire
from daemon import TOY_FIREFOX, TOY_MARIAN, Daemon
from test_limits import is_at_rest
from test_pictures import maps, picture

ASK = {"text": "The red car is parked outside.", "target_lang": "fr"}
PAIR = ASK | {"target": "La voiture rouge dort."}
METHODS = ["alti", "occlusion", "rollout"]


def logprobs(daemon, *edits, **fields):
    return np.float32(daemon.post("attention", edits=list(edits), include=[], **fields)["target"]["logprobs"])


def check_shares(reply):
    source, prefix = np.array(reply["source_attribution"]), np.array(reply["prefix_attribution"])
    np.testing.assert_allclose(source.sum(1) + prefix.sum(1), 1, atol=1e-5)
    np.testing.assert_allclose(source.sum(1), reply["source_share"], atol=1e-6)
    assert source.min() >= 0
    assert not np.triu(prefix, 1).any()


def test_alti_shares_out_each_state_and_nothing_to_what_is_occluded(toy_t5):
    check_shares(reply := toy_t5.post("explain", edits=[{"occlude": [2]}], **ASK))
    assert not np.array(reply["source_attribution"])[:, 2].any()
    assert not np.any(toy_t5.post("explain", edits=[{"ablate": True}], **PAIR)["source_share"])


@pytest.mark.parametrize("method", ["alti", "rollout"])
def test_a_long_text_is_done_in_many_pieces_that_give_each_row_the_same(toy_marian, method):
    fields = {"source_ids": [4 + at % 90 for at in range(70)], "method": method}
    long, short = (
        toy_marian.post("explain", target_ids=list(range(4, 4 + count)), **fields) for count in (70, 66)
    )
    np.testing.assert_allclose(long["source_attribution"][:66], short["source_attribution"], atol=1e-6)
    if method == "alti":
        check_shares(long)


def test_occlusion_is_the_fall_under_each_occluding_edit(toy_t5):
    edit, contrast = {"layers": [0], "temperature": 3}, "La voiture bleue dort."
    reply = toy_t5.post("explain", method="occlusion", contrast=contrast, edits=[edit], **PAIR)
    step, both = reply["contrast"]["step"], [PAIR, PAIR | {"target": contrast}]
    plain = [logprobs(toy_t5, edit, **fields) for fields in both]
    assert np.float32(reply["contrast"]["logprob"]) == plain[1][step]
    for position, column in enumerate(np.float32(reply["source_attribution"]).T):
        hidden = [logprobs(toy_t5, edit, {"occlude": [position]}, **fields) for fields in both]
        np.testing.assert_array_equal(column, plain[0] - hidden[0])
        odds = (plain[0][step] - plain[1][step]) - (hidden[0][step] - hidden[1][step])
        assert reply["contrast_attribution"][position] == pytest.approx(odds, abs=1e-6)


def tokens_of(side, word):
    start, end = word["span"]
    return [at for at, span in enumerate(side["spans"]) if span and start <= span[0] < end]


@pytest.mark.parametrize(("method", "pool"), [("alti", np.mean), ("occlusion", np.sum)])
def test_words_pool_their_tokens(toy_t5, method, pool):
    reply = toy_t5.post(
        "explain", method=method, **PAIR | {"text": "The reddish mousecar.", "target": "La rougeur"}
    )
    assert [word["text"] for word in reply["source_words"]] == ["The", "reddish", "mousecar", "."]
    tokens = np.array(reply["source_attribution"])
    rows = [pool(tokens[tokens_of(reply["target"], word)], 0) for word in reply["target_words"]]
    words = [[row[tokens_of(reply["source"], word)].sum() for word in reply["source_words"]] for row in rows]
    np.testing.assert_allclose(reply["word_attribution"], words, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_a_reply_is_the_same_alone_in_an_array_under_load_and_as_tensors(toy_marian, method):
    texts = ["The red car.", "🙂", "The mouse sleeps."]
    alone = [toy_marian.post("explain", text=text, method=method) for text in texts]
    assert (alone[1]["finish"], alone[1]["source_attribution"]) == ("copied", [])
    with ThreadPoolExecutor(3) as pool:
        assert (
            list(pool.map(lambda _: toy_marian.post("explain", text=texts, method=method), range(3)))
            == [alone] * 3
        )
    replies, tensors = toy_marian.tensors("explain", text=texts, method=method)
    for index in (0, 2):
        for name in set(alone[index]) - set(replies[index]):
            np.testing.assert_array_equal(tensors[f"{index}.{name}"], np.float32(alone[index][name]))
    assert "source_attribution" not in replies[0]


def test_the_picture_has_words_tokens_and_the_contrast(toy_t5):
    fields = PAIR | {"method": "occlusion", "contrast": "La voiture bleue dort."}
    reply = toy_t5.post("explain", **fields)
    words, tokens, contrast = maps(picture(toy_t5, "explain", **fields))
    assert words[:2] == tuple(
        [word["text"] for word in reply[f"{side}_words"]] for side in ("source", "target")
    )
    for panel, name in ((words, "word"), (tokens, "source"), (contrast, "contrast")):
        np.testing.assert_allclose(panel[2], np.atleast_2d(reply[f"{name}_attribution"]), atol=6e-4)
    assert len(list(maps(picture(toy_t5, "explain", text="42", target_lang="fr")))) == 2


def test_a_pictures_labels_are_words_as_they_read(toy_t5):
    fields = {"text": "red &amp; c<b>a</b>r &lt;", "target": "rouge &amp; voiture", "format": "html"}
    ((source, target, *_),) = maps(picture(toy_t5, "align", target_lang="fr", **fields))
    assert (source, target) == (["red", "&", "car", "<"], ["rouge", "&", "voiture"])


def test_heads_average_ablations_over_all_tokens(toy_marian):
    fields = {
        "text": ["The red car.", "The mouse sleeps."],
        "target": ["La voiture", "La souris rouge dort."],
    }
    report = toy_marian.post("heads", **fields)

    def mean_logprob(*edits):
        replies = toy_marian.post("attention", edits=list(edits), include=[], **fields)
        return np.concatenate([reply["target"]["logprobs"] for reply in replies]).mean()

    for kind in ("cross", "encoder", "decoder"):
        fall = mean_logprob() - mean_logprob(
            {"ablate": True, "attention": kind, "layers": [-1], "heads": [1]}
        )
        assert report[kind]["importance"][-1][1] == pytest.approx(fall, abs=1e-6)
    steps = [step for reply in toy_marian.post("attention", **fields) for step in reply["steps"]]
    np.testing.assert_allclose(
        report["cross"]["entropy"], np.mean([step["entropy"] for step in steps], 0), 1e-5
    )
    largest = np.mean([np.max(step["weights"], -1) for step in steps], 0)
    np.testing.assert_allclose(report["cross"]["max_weight"], largest, 1e-5)
    fewer = toy_marian.post(
        "heads", text=[*fields["text"], "42"], target=[*fields["target"], None], attention=["decoder"]
    )
    assert (fewer["decoder"], fewer["texts"], "cross" in fewer) == (report["decoder"], 2, False)
    assert [warning["code"] for warning in fewer["warnings"]] == ["copied"]


def test_firefoxs_decoder_has_a_share_for_each_input_and_no_heads_of_its_own():
    with Daemon([TOY_FIREFOX]) as daemon:
        check_shares(daemon.post("explain", text="La voiture rouge dort."))
        assert {"cross", "encoder", "decoder"} - set(daemon.post("heads", text="La voiture.")) == {"decoder"}
        assert "decoder" in daemon.refusal(400, "heads", text="La voiture.", attention=["decoder"])


@pytest.mark.parametrize(
    ("route", "fields", "named"),
    [
        ("explain", PAIR | {"method": "occlusion", "contrast": PAIR["target"]}, "contrast"),
        ("explain", PAIR | {"contrast": "La vache"}, "contrast"),
        ("explain", {"source_ids": [1], "method": "occlusion"}, "occlusion would hide everything"),
        ("explain", ASK | {"method": "gradient"}, "method"),
        ("explain", ASK | {"stream": True}, "stream"),
        ("heads", ASK | {"text": []}, "text"),
        ("heads", ASK | {"text": ["42", ""]}, "nothing to translate"),
        ("heads", ASK | {"text": ["cow", "cow"], "target": ["vache"]}, "target"),
        ("heads", ASK | {"text": ["cow", "cow"], "target_ids": [[5], [9999]]}, "text[1]"),
        ("heads", ASK | {"attention": []}, "attention"),
    ],
)
def test_bad_input_names_its_place(toy_t5, route, fields, named):
    assert named in toy_t5.refusal(400, route, **fields)


def test_a_contrast_that_is_the_models_own_output_is_refused(toy_t5):
    own = toy_t5.post("attention", **ASK)["target"]["text"]
    assert "contrast" in toy_t5.refusal(400, "explain", method="occlusion", contrast=own, **ASK)


def test_a_cost_past_the_limit_is_refused_before_the_model_runs():
    pair = {"text": "The red car.", "target": "La voiture rouge.", "method": "occlusion"}
    with Daemon([TOY_MARIAN], "--max-explain-operations", 1) as daemon:
        cost = int(re.search(r"at least (\d+)", daemon.refusal(413, "explain", **pair))[1])
    with Daemon([TOY_MARIAN], "--max-explain-operations", cost) as daemon:
        twice = {name: [value] * 2 for name, value in pair.items() if name != "method"}
        assert f"{cost} (--max-explain-operations)" in daemon.refusal(413, "explain", **pair | twice)
        assert str(cost) in daemon.refusal(413, "heads", **twice)
        assert daemon.metrics()["searchlight_source_tokens_total"] == 0
        daemon.post("explain", **pair)


def test_a_short_request_passes_a_long_explanation_which_ends_with_its_connection():
    long = {"source_ids": [[5] * 200] * 100, "target_ids": [[6] * 200] * 100, "method": "occlusion"}
    with Daemon([TOY_MARIAN]) as daemon:
        with wire.send(daemon, "explain", **long):
            wire.eventually(lambda: daemon.metrics()["searchlight_source_tokens_total"] > 1000)
            daemon.post("translate", text="cow", beam_size=1, max_tokens=2)
            assert not is_at_rest(daemon)
        wire.eventually(lambda: is_at_rest(daemon))
        assert daemon.metrics()["searchlight_source_tokens_total"] < 100 * 200 * 200
