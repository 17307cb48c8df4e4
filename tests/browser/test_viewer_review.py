from viewer import LSTM, T5


def test_review_marks_what_is_changed_missing_and_invented(viewer, daemon):
    viewer.open("review").press("A changed number")
    assert (viewer.texts(".source .changed"), viewer.texts(".target .changed")) == (["15"], ["25"])
    review = daemon.post("align", **viewer.sent("align")[-1])["review"]
    assert review["findings"][0]["detail"] in viewer.texts(".reasons li")[0]
    assert viewer.texts(".gauge strong") == [
        f"{review[name]:.0%}" for name in ("risk", "omitted", "invented")
    ]
    viewer.press("Something missing")
    assert "Geneva" in viewer.texts(".source .missing")
    viewer.press("Something invented")
    assert "chien" in viewer.texts(".target .invented")


def test_review_keeps_markup_as_text_and_survives_a_link(viewer):
    target = "<img src=x onerror=alert(1)> 😀 25 voitures"
    viewer.open("review", model=LSTM, text="😀 15 cars", target=target)
    viewer.visit(viewer.link())
    assert viewer.texts(".target .output") == [target] and "25" in viewer.texts(".target .changed")


def test_translate_underlines_doubtful_words_on_request(viewer, daemon):
    viewer.open("translate", model=LSTM, text="The quarterback fumbled the pigskin in overtime.")
    assert viewer.texts(".output [title]") == []
    viewer.page.get_by_text("Format, glossary and review").click()
    viewer.page.get_by_label("Underline doubtful words").check()
    viewer.settle()
    reply = daemon.post("translate", **viewer.sent("translate")[-1] | {"stream": False})
    words = reply["sentences"][0]["review"]["target_words"]
    risky = [reply["translation"][slice(*word["span"])] for word in words if word["risk"] >= 0.4]
    assert viewer.texts(".output [title]") == risky != []


def test_translate_takes_a_format_and_shows_the_source_of_the_result(viewer, daemon):
    viewer.open("translate", model=T5).press("Markdown")
    request = viewer.sent("translate")[-1] | {"stream": False}
    assert request["format"] == "markdown"
    assert viewer.texts(".output")[0] == daemon.post("translate", **request)["translation"]
    assert "**" in "".join(viewer.texts(".output .syntax")) and viewer.page.locator(".thread").count() > 4


def test_translate_obeys_a_glossary_and_names_a_bad_line(viewer):
    viewer.open("translate", model=T5, glossary="\ufeffcar\tcamionnette\r\n\r\nred = écarlate ")
    assert sorted(term[:8] for term in viewer.texts(".output .term")) == ["camionne", "écarlate"]
    viewer.page.get_by_label("Glossary").fill("car = auto\nred")
    viewer.settle()
    assert viewer.texts("#problem")[0].startswith("Line 2 of the glossary")
