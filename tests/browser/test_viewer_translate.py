import pytest
from viewer import FIXED, LSTM, SENTENCE, T5


def test_it_opens_on_an_example_whose_words_light_their_partners(viewer, daemon):
    reply = daemon.post("translate", text=SENTENCE, target_lang="fr")
    alignment = reply["sentences"][0]["alignment"]
    viewer.open()
    assert viewer.texts(".output:visible") == [reply["translation"]]
    for side, other in (("source", "target"), ("target", "source")):
        assert viewer.texts(f".word.{side}") == [word["text"] for word in alignment[f"{side}_words"]]
        for index in (1, 4):
            viewer.page.locator(f".word.{side}").nth(index).hover()
            partners = [link[other] for link in alignment["links"] if link[f"{side}_index"] == index]
            assert partners
            assert sorted(viewer.texts(".word.lit")) == sorted(partners)


def test_the_heat_map_reads_out_the_word_matrix_by_pointer_and_keyboard(viewer, daemon):
    alignment = daemon.post("translate", text=SENTENCE, target_lang="fr")["sentences"][0]["alignment"]
    matrix = alignment["word_matrix"]
    viewer.open()
    cells = viewer.page.locator(".alignment .cell")
    assert cells.count() == len(matrix) * len(matrix[0])
    cells.nth(2 * len(matrix[0]) + 1).hover(force=True)
    caption = viewer.page.locator(".alignment figcaption").first
    assert caption.text_content() == f"“rouge” gives {matrix[2][1]:.0%} to “red”."
    viewer.page.locator(".alignment svg").focus()
    viewer.page.keyboard.press("ArrowRight")
    assert caption.text_content() == f"“rouge” gives {matrix[2][2]:.0%} to “car”."


def test_the_arrow_keys_walk_the_words(viewer):
    viewer.open()
    viewer.page.locator(".word.source").first.focus()
    viewer.page.keyboard.press("ArrowRight")
    viewer.page.keyboard.press("ArrowRight")
    assert (viewer.texts(".word.picked"), viewer.texts(".word.lit")) == (["car"], ["voiture"])


def test_text_and_language_can_be_chosen_and_shared_without_reaching_a_log(viewer, daemon):
    text = "My secret 🙂 is safe & sound."
    viewer.open().type(text)
    viewer.choose("Into", "de")
    expected = [daemon.post("translate", text=text, target_lang="de")["translation"]]
    assert viewer.texts(".output:visible") == expected
    viewer.visit(viewer.link())
    assert viewer.texts(".output:visible") == expected
    assert not any("secret" in request.url.split("#")[0] for request in viewer.requests)
    assert "secret" not in daemon.log


def test_the_twins_stand_side_by_side(viewer, daemon):
    viewer.open().press("A long sentence, with and without attention")
    text = viewer.page.get_by_label("Text", exact=True).input_value()
    expected = [daemon.post("translate", text=text, model=model)["translation"] for model in (LSTM, FIXED)]
    assert viewer.texts(".output") == expected
    assert viewer.page.locator(".alignment:visible").count() == 1
    assert "no attention" in viewer.texts(".links figcaption")[1]


def test_a_document_keeps_its_line_ends_and_draws_one_sentence_at_a_time(viewer, daemon):
    text = "\n\n".join(["The dog is black. I see a house.\nWe are here."] * 60)
    reply = daemon.post("translate", text=text, model=LSTM)
    viewer.open("translate", text=text, model=LSTM)
    assert viewer.texts(".output:visible") == [reply["translation"]]
    viewer.press("Next sentence")
    assert "Sentence 2 of 180" in viewer.texts(".stepper")[0]
    assert viewer.texts(".word.source") == ["I", "see", "a", "house", "."]


def test_a_late_reply_never_overwrites_a_newer_one(viewer, daemon):
    held = []
    viewer.open()
    viewer.page.route("**/v1/translate", lambda route: held.append((route, route.fetch())), times=1)
    with viewer.page.expect_request("**/v1/translate"):
        viewer.page.get_by_label("Text", exact=True).fill("The first text.")
    viewer.type("A dog.")
    while not held:
        viewer.page.wait_for_timeout(50)
    held[0][0].fulfill(response=held[0][1])
    viewer.page.wait_for_timeout(300)
    newer = daemon.post("translate", text="A dog.", model=T5, target_lang="fr")
    assert viewer.texts(".output:visible") == [newer["translation"]]


@pytest.mark.parametrize("text", ["", " \n ", "12:30"])
def test_nothing_to_translate_is_no_error(viewer, text):
    for view in ("translate", "highlighter", "heads"):
        viewer.open(view, text=text, model=LSTM)
        assert viewer.page.locator("#problem").is_hidden()
        assert viewer.page.locator(".empty:visible, .picture svg:visible").count() > 0


def test_a_second_models_refusal_leaves_with_it(viewer):
    def refuse_the_lstm(route):
        if route.request.post_data_json["model"] != LSTM:
            return route.fallback()
        route.fulfill(status=413, json={"status": 413, "detail": "Too long."})

    viewer.open().page.route("**/v1/translate", refuse_the_lstm)
    viewer.choose("Compare with", LSTM)
    assert viewer.texts("#problem:visible") == ["Too long."]
    viewer.expect_refusals(413)
    viewer.choose("Compare with", "")
    assert viewer.page.locator("#problem").is_hidden()


def test_tab_leaves_the_words_from_wherever_the_arrows_went(viewer):
    viewer.open("translate", model=LSTM)
    viewer.page.locator(".word.target").first.focus()
    for key in ("ArrowRight", "ArrowRight", "Shift+Tab"):
        viewer.page.keyboard.press(key)
    assert viewer.texts(".word.source:focus") == ["The"]


def test_the_keyboard_starts_on_a_cell_and_keeps_it_in_sight(phone):
    phone.open("translate", model=LSTM, text="We saw " + "the red car and " * 8 + "the dog.")
    phone.page.locator(".alignment .save button").nth(1).press("Tab")
    assert phone.texts(".alignment figcaption")[0].endswith("to “We”.")
    for _ in range(36):
        phone.page.keyboard.press("ArrowRight")
    cell = phone.page.locator(".alignment .outline").bounding_box()
    assert 0 < cell["x"] < 360 - cell["width"]


def test_a_text_too_long_for_the_address_survives_a_visit_to_another_view(viewer):
    text = "A dog." + "\u3000" * 7000  # nine characters each in an address
    viewer.open("translate", model=LSTM).type(text)
    for tab in ("Query and keys", "Translate"):
        viewer.page.get_by_role("link", name=tab).click()
        viewer.page.wait_for_selector(f"nav [aria-current]:text-is('{tab}')")
        viewer.settle()
    assert viewer.page.get_by_label("Text", exact=True).input_value() == text
    assert viewer.page.url.endswith("#translate")
