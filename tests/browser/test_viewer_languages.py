"""Choosing among languages, and texts that run from right to left."""

import pytest
from viewer import LSTM, TOY_FIREFOX, TOY_FIREFOX_GZIPPED, Daemon

FRENCH = "La souris rouge voit la voiture qui est garée dehors."


@pytest.fixture(scope="module")
def two_legs():
    with Daemon([TOY_FIREFOX, TOY_FIREFOX_GZIPPED], "--model-memory", "100MB") as daemon:
        yield daemon


def test_translate_detects_and_goes_through_english(new_viewer, two_legs):
    viewer = new_viewer(two_legs.url).open("translate", text=FRENCH)
    assert viewer.texts("[aria-label=From] option") == ["Detect language", "English", "French"]
    viewer.choose("From", "auto")
    viewer.choose("Into", "de")
    assert viewer.texts(".translation h2")[0] == "French (detected) → English → German"
    assert viewer.texts(".output")[0].startswith("Die rote Maus")
    viewer.type("Die rote Maus sieht die Karre und parkt draußen.")
    assert "already in German" in viewer.texts(".links .empty")[0]


def test_a_view_of_one_model_offers_the_two_legs(new_viewer, two_legs):
    viewer = new_viewer(two_legs.url).open("heads", text="La souris dort.", to="de", **{"from": "fr"})
    assert viewer.texts(".versions .output") == ["The mouse sleeps."]
    assert viewer.texts(".segments button") == ["Cross", "Encoder"]
    viewer.press("English → German")
    assert viewer.texts(".versions .output") == ["Die Maus schläft."]


def left_to_right(viewer, selector):
    words = viewer.page.locator(selector).all()
    return [word.text_content() for word in sorted(words, key=lambda word: word.bounding_box()["x"])]


def test_a_right_to_left_name_does_not_turn_a_sentence_round(viewer):
    viewer.open("translate", model=LSTM, text="שלום means peace.")
    assert left_to_right(viewer, ".links .word.source") == ["שלום", "means", "peace", "."]
    assert viewer.page.locator(".sentence").get_attribute("dir") == "ltr"


def test_a_right_to_left_sentence_keeps_a_latin_run_in_order(viewer):
    order = viewer.open().page.evaluate(
        """async (words) => {
            const { directionOf, leftToRight } = await import("./web/direction.js");
            return leftToRight(words.map((text) => ({ text })), directionOf(words.join(" "), "he"));
        }""",
        ["New", "York", "היא", "עיר"],
    )
    assert order == [3, 2, 0, 1]
