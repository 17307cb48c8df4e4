"""What could mislead: stale or shifted readings, hidden results, and views with nothing to show."""

import pytest
from viewer import LSTM, SENTENCE, T5

LONG = " ".join(["The old man who lives near the station found our black dog in his garden,"] * 5) + " twice."


def in_sight(viewer, selector):
    """Its middle is on the screen, with nothing over it."""
    return viewer.page.locator(selector).first.evaluate(
        """(element) => {
            const { x, y, width, height } = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def test_the_best_aligned_head_is_judged_on_the_run_that_is_shown(viewer, daemon):
    viewer.open("highlighter", model=T5, text="1. MUÑOZ HAS A RED CAR 😀")
    shown, judged = (
        daemon.post("attention", **viewer.sent("attention")[-1]),
        daemon.post("align", **viewer.sent("align")[-1]),
    )
    assert [shown[side]["ids"] for side in ("source", "target")] == [
        judged[side]["ids"] for side in ("source", "target")
    ]


def test_steering_all_heads_writes_the_word_afresh(viewer, daemon):
    viewer.open("highlighter", model=T5, text="Muñoz has a red car near the blue house.").press("rouge")
    viewer.page.get_by_role("slider", name="blue").press("End")
    viewer.settle()
    viewer.page.locator(".candidates button[aria-pressed=true]").click()
    viewer.settle()
    viewer.page.get_by_label("Steer all heads").check()
    viewer.settle()
    request = viewer.sent("attention")[-1]
    assert (
        len(request["prefix_ids"]) == request["edits"][0]["steps"][0] and "heads" not in request["edits"][0]
    )
    assert "bleu" in viewer.texts(".light h2")[0]


def test_heads_marks_a_word_that_is_lost(viewer):
    marks = viewer.open().page.evaluate(
        """async () => {
            const { withChanges } = await import("./web/changes.js");
            return withChanges("La voiture rouge est ici.", "La voiture est là.").map((parts) =>
                parts.filter((part) => part.tagName).map((part) => part.outerHTML));
        }"""
    )
    assert marks == [["<del>rouge</del>", "<del>ici</del>"], ["<mark>là</mark>"]]
    viewer.open("heads").press("Without the later half of cross-attention")
    assert viewer.texts(".versions del")


def test_a_long_heat_map_scrolls_under_its_labels(phone):
    phone.open("translate", model=LSTM, text=LONG)
    scroller = phone.page.locator(".alignment .scroller")
    scroller.scroll_into_view_if_needed()
    scroller.evaluate("(frame) => frame.scrollTo(1e4, 0)")
    phone.page.wait_for_function(
        "() => document.querySelector('.scroller').style.getPropertyValue('--across')"
    )
    frame = scroller.bounding_box()
    for label in (".row-labels text >> nth=0", ".column-labels text >> nth=-1"):
        box = phone.page.locator(label).bounding_box()
        assert frame["x"] <= box["x"] and box["x"] + box["width"] <= frame["x"] + frame["width"]


def test_a_phone_shows_the_switch_with_its_result(phone):
    phone.open("heads").press("Switch its layer off")
    assert in_sight(phone, ".switches button") and in_sight(phone, ".versions .output >> nth=1")
    phone.open("highlighter", model=T5, text=LONG[:150])
    phone.page.get_by_role("slider").nth(8).evaluate("(slider) => slider.scrollIntoView({block: 'center'})")
    assert in_sight(phone, ".foot .toggle") and in_sight(phone, ".excerpt, .pinned")


def test_steps_that_write_a_bare_space_are_told_apart(viewer):
    viewer.open("highlighter", model=T5, text=f"{SENTENCE} It has a flat tyre.", pieces="true")
    names = [word.get_attribute("aria-label") for word in viewer.page.locator(".word.target").all()]
    spaces = [name for name in names if name.startswith("␣")]
    assert len(set(spaces)) > 1 and all(name.startswith("␣ before ") for name in spaces)


@pytest.mark.parametrize("view", ["translate", "highlighter", "why", "heads"])
def test_nothing_to_translate_and_a_missing_model_are_explained(viewer, view):
    viewer.open(view, model="not-here", text="https://example.org 42")
    assert "“not-here”, which this daemon does not serve" in viewer.texts(".remark")[0]
    assert any("nothing to translate" in note for note in viewer.texts(".empty"))
