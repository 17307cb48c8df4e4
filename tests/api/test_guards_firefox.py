"""Guards with Firefox's real weights."""

import os
from pathlib import Path

import pytest
from daemon import Daemon


def test_a_rare_capital_of_the_sources_alphabet_is_read():
    if not (folder := os.environ.get("SEARCHLIGHT_FIREFOX_MODELS")):
        pytest.skip("SEARCHLIGHT_FIREFOX_MODELS names no folder of Firefox's models")
    cases = {
        "Ele foi preso na Índia.": "in India",
        "Às vezes eu corro.": "Sometimes",
        "Óculos são caros.": "Glasses",
        "Ele mora em Åre.": "Åre",  # no Portuguese letter, so still a name
    }
    with Daemon([Path(folder) / "pt-en"]) as daemon:
        for text, expected in cases.items():
            assert expected in daemon.post("translate", text=text, target_lang="en")["translation"]
