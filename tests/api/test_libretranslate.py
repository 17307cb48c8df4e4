"""LibreTranslate's routes, with the requests that its clients send."""

import json
import shutil

import pytest
import wire
from daemon import TOY_FIREFOX, TOY_FIREFOX_GZIPPED, TOY_MARIAN, Daemon

FRENCH = "La souris rouge voit la voiture. Une femme calme est garée dehors."
ENGLISH = "The red mouse sees the car. A quiet woman is parked outside."
GERMAN = "Die rote Maus sieht die Karre. Eine ruhige Frau parkt draußen."
RUSSIAN = "Красная мышь видит машину, которая стоит на улице."
ASK = {"q": FRENCH, "source": "fr", "target": "en"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
MULTIPART = {"Content-Type": 'Multipart/Form-Data; charset=utf-8; Boundary="a;b"'}


@pytest.fixture(scope="module")
def daemon():
    with Daemon([TOY_FIREFOX, TOY_FIREFOX_GZIPPED], "--cors-origin", "https://elk.example") as daemon:
        yield daemon


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """It has a key and tight limits, and models under the codes that LibreTranslate spells its own way."""
    folders = []
    for target in ["zh", "zh_Hant", "pt", "pt_BR", "ROMANCE"]:
        folders.append(shutil.copytree(TOY_MARIAN, tmp_path_factory.mktemp("models") / target))
        file = folders[-1] / "tokenizer_config.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"target_lang": target}))
    limits = ["--max-items", 2, "--max-body-bytes", 2000, "--max-sentences", 3]
    with Daemon(folders, *limits, env={"SEARCHLIGHT_API_KEY": "open sesame"}) as daemon:
        yield daemon


def post(daemon, path="/translate", **how):
    reply = daemon.client.post(path, **how)
    assert (reply.status_code, reply.headers["content-type"]) == (200, "application/json"), reply.text
    return reply.json()


def refusal(daemon, status, path="/translate", **how):
    reply = daemon.client.post(path, **how)
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/json"), reply.text
    assert list(reply.json()) == ["error"]
    return reply.json()["error"]


def multipart(fields, line_end="\r\n"):
    head = f'--a;b{line_end}content-disposition: form-data; filename="name=x"; name="%s"{line_end * 2}'
    return ("".join(head % name + value + line_end for name, value in fields.items()) + "--a;b--").encode()


def test_languages_lists_every_language_and_the_pairs_through_english(daemon):
    assert daemon.client.request("GET", "/languages", data={"api_key": "any"}).json() == [
        {"code": "de", "name": "German", "targets": []},
        {"code": "en", "name": "English", "targets": ["de"]},
        {"code": "fr", "name": "French", "targets": ["de", "en"]},
    ]


@pytest.mark.parametrize(
    "how",
    [
        {"json": ASK | {"api_key": None, "unheard_of": 1, "format": None}},
        {"json": ASK | {"source": "FR", "target": " En", "format": "", "alternatives": 0, "api_key": ""}},
        {"content": json.dumps(ASK), "headers": {"Content-Type": "application/vnd.x+JSON; charset=utf-8"}},
        {"content": json.dumps(ASK), "headers": FORM},
        {"data": ASK | {"alternatives": "0", "unheard_of": "1"}},
        {"params": ASK},
        {"params": {"target": "en"}, "data": ASK | {"target": "de"}},
        {"data": ASK, "files": {"file": b"\xff--\r\n"}},
        {"content": multipart(ASK), "headers": MULTIPART},
        {"content": b"preamble\n" + multipart(ASK, "\n"), "headers": MULTIPART},
    ],
)
def test_every_way_of_sending_gives_the_same(daemon, how):
    assert post(daemon, **how) == {"translatedText": ENGLISH}


def test_a_form_is_decoded_exactly_but_for_its_line_ends(daemon):
    same = {"source": "en", "target": "en"}
    text = 'a&b=c+d %41 "é" 😀\0\r\none\rtwo\n\r\n--a\r\n'
    plain = {"translatedText": text.replace("\r\n", "\n").replace("\r", "\n")}
    assert post(daemon, data=same | {"q": text}) == post(daemon, params=same | {"q": text}) == plain
    assert post(daemon, content=multipart(same | {"q": text}), headers=MULTIPART) == plain
    assert post(daemon, json=same | {"q": text}) == {"translatedText": text}
    typed = b"&&source=en&%71=100%+%zz%4&q=second&target=en&flag"
    assert post(daemon, content=typed, headers=FORM) == {"translatedText": "100% %zz%4"}


def test_weblate_gets_an_array_of_the_same_length(daemon):
    reply = post(daemon, json={"api_key": "", "q": [FRENCH, "", FRENCH], "source": "fr", "target": "de"})
    assert reply == {"translatedText": [GERMAN, "", GERMAN]}


def test_mastodon_gets_each_language_and_its_emoji_back(daemon):
    emoji = '<span translate="no">:blobcat:</span>'
    texts = [f"<p>{FRENCH} {emoji}</p>", ENGLISH, GERMAN, ""]
    reply = post(
        daemon, json={"q": texts, "source": "auto", "target": "de", "format": "html", "api_key": None}
    )
    assert reply["translatedText"] == [f"<p>{GERMAN} {emoji}</p>", GERMAN, GERMAN, ""]
    assert [one["language"] for one in reply["detectedLanguage"]] == ["fr", "en", "de", "en"]
    assert [one["confidence"] > 40 for one in reply["detectedLanguage"]] == [True, True, True, False]


def test_elk_may_call_from_an_allowed_page_only(daemon):
    elk = {"Origin": "https://elk.example"}
    asked = daemon.client.options(
        "/translate", headers=elk | {"Access-Control-Request-Headers": "content-type"}
    )
    assert (asked.status_code, asked.headers["access-control-allow-headers"]) == (204, "content-type")
    reply = daemon.client.post("/translate", json=ASK | {"format": "html", "api_key": ""}, headers=elk)
    assert reply.json() == {"translatedText": ENGLISH}
    assert reply.headers["access-control-allow-origin"] == elk["Origin"]
    assert "--cors-origin" in refusal(daemon, 403, data=ASK, headers={"Origin": "https://other.example"})


@pytest.mark.parametrize("target", ["en", "de"])
def test_alternatives_are_other_whole_texts(daemon, target):
    text = " " + FRENCH.replace(". ", ".\n\n") + " 😀\n"
    own = daemon.post("translate", text=text, source_lang="fr", target_lang=target, n_best=3)
    expected = []
    for rank in range(2):
        whole = own["translation"]
        for sentence in reversed(own["sentences"]):
            start, end = sentence["target"]["span"]
            other = (sentence["alternatives"][rank : rank + 1] or [sentence])[0]
            whole = whole[:start] + other["target"]["text"] + whole[end:]
        expected += [whole] if whole not in [own["translation"], *expected] else []
    asked = ASK | {"q": text, "target": target, "alternatives": 2}
    assert post(daemon, data=asked) == {"translatedText": own["translation"], "alternatives": expected}
    assert expected
    assert post(daemon, json=asked | {"q": [text, "42", text]})["alternatives"] == [expected, [], expected]


def test_html_has_no_alternatives_and_a_large_count_is_a_most(daemon):
    assert post(daemon, json=ASK | {"format": "html", "alternatives": 3})["alternatives"] == []
    assert 0 < len(post(daemon, data=ASK | {"alternatives": "9" * 30})["alternatives"]) <= 15


def test_detection_names_any_language_and_english_for_none(daemon):
    (best,) = post(daemon, "/detect", data={"q": RUSSIAN})
    assert (
        best["language"] == "ru" and isinstance(best["confidence"], float) and 50 < best["confidence"] <= 100
    )
    mixed = post(daemon, "/detect", json={"q": f"{RUSSIAN} " * 4 + f"{ENGLISH} " * 3})
    assert [one["language"] for one in mixed] == ["ru", "en"]
    assert post(daemon, "/detect", json={"q": "12:30"}) == [{"language": "en", "confidence": 0}]
    assert post(daemon, data=ASK | {"source": "Auto"})["detectedLanguage"]["language"] == "fr"


@pytest.mark.parametrize(
    ("how", "named"),
    [
        ({}, "`q` is missing"),
        ({"json": ASK | {"q": ""}}, "`q` is missing"),
        ({"json": ASK | {"q": []}}, "`q` is missing"),
        ({"json": ASK | {"q": [FRENCH, 1]}}, "`q[1]` must be a string"),
        ({"json": ASK | {"source": None}}, "`source` is missing"),
        ({"data": ASK | {"target": ""}}, "`target` is missing"),
        ({"json": ASK | {"target": "xx"}}, "source, target: no loaded model translates from fr to xx"),
        ({"json": ASK | {"format": "markdown"}}, "`format` cannot be"),
        ({"data": ASK | {"alternatives": "-1"}}, "`alternatives` must be"),
        (
            {"json": ASK | {"q": [FRENCH, RUSSIAN], "source": "auto"}},
            "`q[1]`: the text's language was detected as ru",
        ),
        ({"json": [ASK]}, "must be a JSON object"),
        ({"content": '{"q": '}, "not valid JSON"),
        ({"content": "q=caf%E9&source=fr&target=en"}, "`q` is not UTF-8"),
        ({"content": multipart(ASK)[:-8], "headers": MULTIPART}, "cut short"),
        ({"content": multipart(ASK), "headers": {"Content-Type": "multipart/form-data"}}, "needs a boundary"),
    ],
)
def test_a_bad_request_is_a_400_that_names_the_cause(daemon, how, named):
    assert named in refusal(daemon, 400, **how)


def test_what_is_not_offered_is_refused(daemon):
    assert "files" in refusal(daemon, 403, "/translate_file", files={"file": b"a"})
    assert "suggestions" in refusal(daemon, 403, "/suggest", data=ASK)
    assert "GET" in refusal(daemon, 405, "/languages")
    settings = daemon.client.get("/frontend/settings").json()
    assert not any(settings[name] for name in ("apiKeys", "keyRequired", "suggestions", "filesTranslation"))
    assert (settings["charLimit"], settings["language"]["target"]) == (-1, {"code": "en", "name": "English"})


@pytest.mark.parametrize("path", ["/translate", "/detect"])
def test_the_key_is_a_field_and_is_never_logged(guarded, path):
    ask = {"q": "Hello.", "source": "en", "target": "pt"}
    for missing in ({}, {"api_key": ""}, {"api_key": None}):
        assert "`api_key` is missing" in refusal(guarded, 400, path, json=ask | missing)
    assert "`api_key`" in refusal(
        guarded, 400, path, json=ask, headers={"Authorization": "Bearer open sesame"}
    )
    assert "wrong" in refusal(guarded, 403, path, data={"api_key": "open sesam"})
    keyed = ask | {"api_key": "open sesame"}
    assert post(guarded, path, json=keyed) == post(guarded, path, params=keyed)
    assert guarded.client.get("/frontend/settings").json()["keyRequired"]
    assert guarded.metrics()[f'searchlight_requests_total{{route="{path}",status="403"}}'] == 1
    wire.eventually(lambda: f"route={path} status=200" in guarded.log)
    assert "sesam" not in guarded.log and "Hello" not in guarded.log


def test_a_limit_is_a_400(guarded):
    ask = {"source": "en", "target": "pt", "api_key": "open sesame"}
    for texts, flag in [
        (["a"] * 3, "--max-items"),
        ("a" * 2000, "--max-body-bytes"),
        ("Go.\n" * 4, "--max-sentences"),
    ]:
        assert flag in refusal(guarded, 400, json=ask | {"q": texts})


def test_scripts_and_regions_go_by_either_code(guarded):
    names = {one["code"]: one["name"] for one in guarded.client.get("/languages").json()}
    assert list(names) == ["en", "pt", "pt-BR", "zh", "zh-Hant"]
    assert names["zh-Hant"] == "Chinese (Traditional)"
    for code, model in {
        "zh": "zh",
        "zh-Hans": "zh",
        "ZT": "zh_Hant",
        "zh-hant": "zh_Hant",
        "pb": "pt_BR",
        "pt": "pt",
    }.items():
        ask = {"q": "Hello.", "source": "en", "target": code, "api_key": "open sesame"}
        mark = guarded.client.post("/translate", json=ask).headers["x-request-id"]
        wire.eventually(lambda mark=mark: mark in guarded.log)
        assert next(line for line in guarded.log.splitlines() if mark in line).endswith(f"model={model}"), (
            code
        )
