import math

import pytest
from viewer import LSTM, SENTENCE, T5

INCLUDE = ["weights", "scores", "candidates"]


def by_word(reply, values):
    """The values of each source word's tokens, for a text whose only punctuation is its full stop."""
    words = []
    for token, span, value in zip(reply["source"]["tokens"], reply["source"]["spans"], values, strict=True):
        if not words or (span and token.startswith("▁")) or token in (".", "</s>"):
            words.append([])
        words[-1].append(value)
    return words


def picked_step(viewer):
    return int(viewer.link().split("step=")[1].split("&")[0])


def assert_shows(viewer, reply, step):
    own = reply["steps"][step]
    shares = [100 * sum(word) for word in by_word(reply, own["weights"][0][0])]
    scores = [math.log(sum(map(math.exp, word))) for word in by_word(reply, own["scores"][0][0])]
    chances = [100 * math.exp(candidate["logprob"]) for candidate in own["candidates"]]
    assert viewer.numbers(".stages .share") == pytest.approx(shares, abs=0.51)
    assert viewer.numbers(".stages .score") == pytest.approx(scores, abs=0.051)
    assert viewer.numbers(".candidates button span") == pytest.approx(chances, abs=0.51)
    written = "".join(viewer.texts(".light .word.target:not(.added)"))
    assert written == reply["target"]["text"].replace(" ", "")


def drag_to_the_top(viewer, word):
    start = viewer.centre(f".stages .row:has(text:text-is('{word}')) .knob")
    viewer.drag(start, (start[0] + 400, start[1]))


def test_it_opens_on_the_lstm_writing_rouge(viewer, daemon):
    reply = daemon.post("attention", text=SENTENCE, model=LSTM, beam_size=1, include=INCLUDE)
    viewer.open("highlighter")
    assert viewer.texts(".light .word.source")[:7] == ["The", "red", "car", "is", "parked", "outside", "."]
    assert viewer.texts(".word.picked") == ["rouge"]
    assert_shows(viewer, reply, reply["target"]["tokens"].index("▁rouge"))
    viewer.page.locator(".word.target").first.click()
    assert_shows(viewer, reply, 0)


def test_a_dragged_slider_shrinks_the_other_shares_and_the_model_writes_again(viewer, daemon):
    viewer.open("highlighter").press("Two colours: move the light from red to blue")
    before, written = viewer.numbers(".stages .share"), viewer.texts(".word.target")
    step, blue = picked_step(viewer), viewer.texts(".light .word.source").index("blue")
    drag_to_the_top(viewer, "blue")
    after = viewer.numbers(".stages .share")
    assert after[blue] > 95
    assert all(after[i] <= share for i, share in enumerate(before) if i != blue)
    request = viewer.sent("attention")[-1]
    assert [edit["steps"] for edit in request["edits"]] == [[step]]
    steered = daemon.post("attention", **request)
    assert_shows(viewer, steered, step)
    assert viewer.texts(".word.picked") != ["rouge"]

    viewer.visit(viewer.link())
    assert_shows(viewer, steered, step)
    viewer.press("Undo my changes")
    assert (viewer.numbers(".stages .share"), viewer.texts(".word.target")) == (before, written)


def test_a_candidate_can_be_forced(viewer, daemon):
    reply = daemon.post("attention", text=SENTENCE, model=LSTM, beam_size=1, include=INCLUDE)
    step = picked_step(viewer.open("highlighter"))
    viewer.page.locator(".candidates button").nth(1).click()
    viewer.settle()
    prefix = [*reply["target"]["ids"][:step], reply["steps"][step]["candidates"][1]["id"]]
    forced = daemon.post(
        "attention", text=SENTENCE, model=LSTM, beam_size=1, include=INCLUDE, prefix_ids=prefix
    )
    assert_shows(viewer, forced, step)


def test_a_transformer_names_a_head_that_aligns_and_can_steer_all(viewer, daemon):
    viewer.open("highlighter", model=T5)
    request = viewer.sent("attention")[-1]
    (layer,), (head,) = request["layers"], request["heads"]
    assert viewer.texts(".light h2") == [f"Writing “rouge” · layer {layer}, head {head}"]
    assert viewer.texts(".word.bright") == ["red"]
    step = picked_step(viewer)
    assert_shows(viewer, daemon.post("attention", **request), step)

    drag_to_the_top(viewer, "outside")
    (edit,) = viewer.sent("attention")[-1]["edits"]
    assert (edit["layers"], edit["heads"]) == ([layer], [head])
    viewer.page.get_by_label("Steer all heads").check()
    viewer.settle()
    request = viewer.sent("attention")[-1]
    assert sorted(request["edits"][0]) == ["scores", "steps"]
    assert_shows(viewer, daemon.post("attention", **request), step)
    assert viewer.texts(".word.picked") != ["rouge"]


def test_sliders_work_by_touch_and_keyboard(phone):
    phone.open("highlighter")
    first = phone.numbers(".stages .score")[0]
    start = phone.centre(".stages .knob >> nth=0")
    phone.swipe(start, (start[0] + 45, start[1]))
    swiped = phone.numbers(".stages .score")[0]
    assert swiped > first + 1
    phone.page.get_by_label("Score of The").press("PageDown")
    phone.settle()
    assert phone.numbers(".stages .score")[0] < swiped


def test_a_text_too_long_to_draw_is_refused_with_the_limit(viewer):
    viewer.open("highlighter", text="word " * 200)
    assert "up to 128 tokens" in viewer.texts("#problem")[0]
    viewer.type(SENTENCE)
    assert viewer.page.locator("#problem").is_hidden()
