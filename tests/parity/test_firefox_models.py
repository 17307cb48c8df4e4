"""Firefox's models against the PyTorch reference: generated ones of each size and form, and real ones."""

import os
from pathlib import Path

import firefox_toys
import pytest
import texts
from compare_firefox import agrees, compare
from daemon import TOY_FIREFOX, TOY_FIREFOX_GZIPPED


def check(folder, most):
    same, worst = compare(folder, texts.SENTENCES, most, traced=4)
    print(same, "of", len(texts.SENTENCES), worst)
    assert agrees(same, len(texts.SENTENCES), worst), (same, worst)


@pytest.mark.parametrize("two", [False, True], ids=["one vocabulary", "two"])
@pytest.mark.parametrize("size", firefox_toys.PUBLISHED)
def test_each_published_size(tmp_path, size, two):
    check(firefox_toys.build(tmp_path / "model", "en-fr", firefox_toys.PUBLISHED[size], two), 12)


def test_weights_stored_in_float32(tmp_path):
    check(firefox_toys.build(tmp_path / "model", "en-fr", firefox_toys.TOY, False, quantised=False), 12)


@pytest.mark.parametrize("folder", [TOY_FIREFOX, TOY_FIREFOX_GZIPPED], ids=lambda folder: folder.name)
def test_the_trained_toys(folder):
    check(folder, 30)


def test_a_real_model():
    if not os.environ.get("SEARCHLIGHT_FIREFOX_MODELS"):
        pytest.skip("SEARCHLIGHT_FIREFOX_MODELS does not name a folder with Firefox's en-pt and pt-en")
    check(Path(os.environ["SEARCHLIGHT_FIREFOX_MODELS"]) / "en-pt", 100)
