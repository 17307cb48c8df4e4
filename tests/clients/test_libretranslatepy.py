"""LibreTranslate's own Python client, unchanged."""

from urllib.error import HTTPError

import pytest
from harness import TOY_MARIAN, Daemon
from libretranslatepy import LibreTranslateAPI


def test_it_translates_detects_and_lists_languages(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Daemon([TOY_MARIAN], env={"SEARCHLIGHT_API_KEY": "open-sesame"}) as daemon:
        client = LibreTranslateAPI(daemon.url, "open-sesame")
        assert (
            client.translate("Hello.", "en", "fr") == client.translate("Hello.", "auto", "fr") == "Bonjour."
        )
        assert client.detect("Der Zug verlässt den Bahnhof um zwölf Uhr.")[0]["language"] == "de"
        assert {one["code"]: one["targets"] for one in client.languages()} == {"en": ["fr"], "fr": []}
        with pytest.raises(HTTPError, match="403"):
            LibreTranslateAPI(daemon.url, "guess").translate("Hello.", "en", "fr")
