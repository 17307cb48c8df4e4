"""Choosing among many languages."""

import json

from command import run
from harness import CAR, VOITURE
from searchlight_client import Client
from searchlight_client.languages import code_of, regional_code

FRENCH = f"{VOITURE} Une vache voit la maison verte."


def test_languages_as_people_and_files_name_them():
    codes = ["pt_BR", "de_DE.UTF-8", "zh_TW", "zh_CN", "sr@latin", "EN-us"]
    assert list(map(regional_code, codes)) == ["pt-BR", "de-DE", "zh-Hant", "zh-CN", "sr-Latn", "en-US"]
    assert list(map(code_of, ["french ", "auto", "fra_Latn"])) == ["fr", "auto", "fra_Latn"]


def test_listing_detecting_and_pivoting(polyglot):
    with Client(polyglot.url) as client:
        french = next(language for language in client.languages() if language.code == "fr")
        assert french.name == "French" and {"de", "en"} <= set(french.targets)
        assert client.detect(FRENCH)[0].language == "fr"
        result = client.translate(FRENCH, source_lang="auto", target_lang="de")
        assert (result.source_lang, result.via, result.target_lang) == ("fr", ["en"], "de")
        same = client.translate(FRENCH, source_lang="auto", target_lang="fr")
        assert (str(same), same.model, same.via) == (FRENCH, None, [])
        assert all(model.loaded for model in client.models())


def test_the_command_lists_languages_by_name(polyglot):
    lines = run(polyglot, "languages", target=None)[1]
    assert [line.split() for line in lines[1:3]] == [
        ["fr", "French", "source", "and", "target"],
        ["de", "German", "target"],
    ]
    assert [line[:2] for line in run(polyglot, "languages", target="german")[1]] == ["en", "fr"]
    status, _, errors = run(polyglot, "languages", "--source-lang", "Thai", target=None)
    assert status == 2 and "'th' is not served" in errors


def test_each_line_has_its_own_language_and_a_file_has_one(polyglot):
    def german(text, source):
        return polyglot.post("translate", text=text, source_lang=source, target_lang="de")["translation"]

    lines = run(polyglot, "translate", stdin=f"{FRENCH}\n{CAR}\n", target="German")[1]
    assert lines == [german(FRENCH, "fr"), german(CAR, "en")]
    strings = json.dumps([FRENCH, "merci"]) + "\n"
    [line] = run(polyglot, "translate", "--input-format", "json", stdin=strings, target="de")[1]
    assert json.loads(line) == [german(FRENCH, "fr"), german("merci", "fr")]
