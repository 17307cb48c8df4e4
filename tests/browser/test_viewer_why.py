import numpy as np
import pytest
from viewer import LSTM, SENTENCE, T5

REQUEST = {"model": T5, "target_lang": "fr", "beam_size": 1}


def readings(viewer, method):
    return viewer.numbers(f"[data-method='{method}'] .reading")


def test_a_picked_word_shows_each_method_its_share_and_its_layers(viewer, daemon):
    request = REQUEST | {"text": "Muñoz has a red car."}
    viewer.open("why", text=request["text"], pieces="true").press("rouge")
    run = daemon.post("attention", **request, include=["lens"])
    step = run["target"]["tokens"].index("▁rouge")
    alti, occlusion = (daemon.post("explain", **request, method=method) for method in ("alti", "occlusion"))
    matrix = daemon.post("align", **request, target_ids=run["target"]["ids"])["alignment"]["matrix"]
    assert readings(viewer, "Attention") == pytest.approx(100 * np.array(matrix[step]), abs=0.51)
    assert readings(viewer, "ALTI+") == pytest.approx(
        100 * np.array(alti["source_attribution"][step]), abs=0.52
    )
    assert readings(viewer, "Occlusion") == pytest.approx(occlusion["source_attribution"][step], abs=0.051)
    assert run["source"]["tokens"][np.argmax(readings(viewer, "Occlusion"))] == "▁red"
    assert viewer.texts(".share text")[0] == f"source {alti['source_share'][step]:.0%}"
    chances = [100 * np.exp(layer["written_logprob"]) for layer in run["steps"][step]["lens"]]
    assert viewer.numbers(".layers .reading") == pytest.approx(chances, abs=0.51)
    assert viewer.texts(".layers .guess")[-1] == "rouge"


def test_a_recurrent_model_shows_what_it_has(phone):
    phone.open("why", model=LSTM, text=SENTENCE).press("rouge")
    assert phone.texts("[data-method] > .strong") == ["Attention", "Occlusion"]
    assert phone.page.locator(".layers").is_hidden() and "no ALTI+" in phone.texts(".methods figcaption")[0]


def test_heads_sort_by_importance(viewer, daemon):
    viewer.open("heads", text="The red car.")
    viewer.page.get_by_label("Sort by importance").check()
    viewer.settle()
    report = daemon.post("heads", **REQUEST, text="The red car.", attention=["cross"])
    importance = np.array(report["cross"]["importance"])
    layer, head = np.unravel_index(importance.argmax(), importance.shape)
    assert viewer.texts(".tile .place")[0] == f"L{layer} H{head}"
    assert viewer.numbers(".tile text:not(.place)") == pytest.approx(
        sorted(importance.ravel())[::-1], abs=0.0051
    )
