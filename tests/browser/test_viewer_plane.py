import math

import numpy as np
import pytest
from viewer import LSTM, T5, number

WORDS = ["The", "tired", "cat", "on", "the", "mat", "chased", "a", "mouse"]


def last_aim(viewer):
    return [body for body in viewer.sent("attend") if "key_projection" in body][-1]


def winner(viewer):
    return WORDS[np.argmax(viewer.numbers(".shares .share"))]


def assert_shows_the_last_aim(viewer, daemon):
    reply = daemon.post("attend", **last_aim(viewer))
    assert viewer.numbers(".shares .share") == pytest.approx([100 * w for w in reply["weights"]], abs=0.51)
    assert viewer.numbers(".shares .score") == pytest.approx(reply["scores"], abs=0.051)
    assert viewer.numbers(".shares .entropy") == pytest.approx([reply["entropy"]], abs=0.0051)


def test_each_preset_teaches_what_it_says(viewer, daemon):
    viewer.open("query")
    subject = last_aim(viewer)
    assert winner(viewer) == "cat"
    assert math.dist(viewer.centre(".plane .mix"), viewer.centre(".plane .key >> nth=2")) < 30
    assert_shows_the_last_aim(viewer, daemon)

    viewer.press("The dial finds the object")
    assert (winner(viewer), last_aim(viewer)["query"]) == ("mouse", subject["query"])

    viewer.press("Flat")
    assert viewer.numbers(".shares .entropy") == [round(math.log2(9), 2)]
    assert math.dist(viewer.centre(".plane .mix"), viewer.centre(".plane .crosshair")) < 1

    viewer.press("A long key beats a near one")
    query, keys = (np.array(last_aim(viewer)[name]) for name in ("query", "keys"))
    nearest = np.argmin(np.linalg.norm(keys - query, axis=1))
    best_angle = np.argmax(keys @ query / np.linalg.norm(keys, axis=1))
    assert (winner(viewer), WORDS[nearest], WORDS[best_angle]) == ("cat", "tired", "tired")


def test_the_query_the_switch_and_the_dial_move_the_numbers(viewer, daemon):
    viewer.open("query")
    viewer.drag(viewer.centre(".grip"), viewer.centre(".plane .key >> nth=5"))
    assert last_aim(viewer)["query"] == pytest.approx(last_aim(viewer)["keys"][5], abs=0.03)
    assert winner(viewer) == "mat"
    assert_shows_the_last_aim(viewer, daemon)

    (divided,) = viewer.numbers(".shares .entropy")
    viewer.page.get_by_label("Divide by √d").uncheck()
    viewer.settle()
    assert viewer.numbers(".shares .entropy")[0] < divided

    x, y = viewer.centre(".dial")
    viewer.drag((x, y - 20), (x - 40, y))
    assert np.array(last_aim(viewer)["key_projection"]) == pytest.approx(
        np.array([[0, -1], [1, 0]]), abs=0.03
    )
    assert winner(viewer) == "mouse"
    shares = viewer.numbers(".shares .share")
    viewer.visit(viewer.link())
    assert viewer.numbers(".shares .share") == shares


def test_the_query_moves_by_touch_and_keyboard(phone, daemon):
    phone.open("query")
    phone.page.locator(".plane .picture").scroll_into_view_if_needed()
    phone.swipe(phone.centre(".grip"), phone.centre(".plane .key >> nth=6"))
    assert winner(phone) == "chased"
    x, y = last_aim(phone)["query"]
    phone.page.locator(".handle").press("Shift+ArrowUp")
    phone.page.locator(".dial").press("ArrowUp")
    phone.settle()
    assert last_aim(phone)["query"] == pytest.approx([x, y + 0.5])
    assert last_aim(phone)["key_projection"][1][0] == pytest.approx(math.sin(math.radians(5)))
    assert_shows_the_last_aim(phone, daemon)


def test_wide_vectors_saturate_only_when_undivided(viewer):
    viewer.open("query")
    entropies = {}
    for key in ("Home", "End"):
        viewer.page.get_by_label("Width d").press(key)
        viewer.settle()
        entropies[len(viewer.sent("attend")[-1]["query"])] = [
            number(text.removeprefix("entropy ")) for text in viewer.texts(".widths .entropy")
        ]
    assert min(*entropies[2], entropies[512][1]) > 2
    assert entropies[512][0] < 0.5


@pytest.mark.parametrize("model", [LSTM, T5])
def test_a_projected_head_keeps_the_models_own_shares(viewer, daemon, model):
    viewer.open("query", model=model).press("A real head")
    viewer.choose("Writing", "1")
    weights = daemon.post("attention", **viewer.sent("attention")[-1])["steps"][1]["weights"][0][0]
    assert daemon.post("attend", **last_aim(viewer))["weights"] == pytest.approx(weights, abs=1e-4)
    assert_shows_the_last_aim(viewer, daemon)
    assert "projected onto 2" in viewer.texts(".plane svg")[0]
