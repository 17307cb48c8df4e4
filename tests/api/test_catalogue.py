"""Firefox's models from a local mirror of the catalogue, and the cache that they leave."""

import gzip
import json
from pathlib import Path

import pytest
from daemon import TOY_FIREFOX, TOY_FIREFOX_GZIPPED, TOY_MARIAN, Daemon, run
from mock_catalogue import LIST, MockCatalogue, files_in

MODEL = "model.fren.intgemm.alphas.bin"
CONTENT, PACKED = files_in(TOY_FIREFOX)["model"]


@pytest.fixture
def mirror(tmp_path):
    mirror = MockCatalogue()
    mirror.entry = mirror.publish("fr-en", TOY_FIREFOX)
    mirror.publish("en-de", TOY_FIREFOX_GZIPPED)
    mirror.cache = tmp_path / "cache"
    mirror.env = {"SEARCHLIGHT_CATALOGUE": mirror.url, "HF_HUB_CACHE": mirror.cache, "no_proxy": "*"}
    mirror.env |= {"HF_TOKEN": "only-for-the-hub"}
    yield mirror
    mirror.close()


def pull(mirror, *arguments):
    result = run("pull", *arguments or ["firefox:fr-en"], env=mirror.env)
    assert result.returncode == 0, result.stderr
    return [Path(line) for line in result.stdout.splitlines()]


def failure(mirror, *arguments):
    result = run(*arguments or ["pull", "firefox:fr-en"], "--port", "0", env=mirror.env)
    assert result.returncode == 1, result.stderr
    (message,) = (line for line in result.stderr.splitlines() if line.startswith("searchlight: "))
    return message


def listed(daemon):
    return [model["id"] for model in daemon.client.get("/v1/models").json()["models"]]


def english(daemon):
    return daemon.post("translate", text="La souris dort.", source_lang="fr", target_lang="en")


def test_a_name_is_downloaded_once_and_then_served_without_a_call(mirror):
    with Daemon(["Firefox:FR-en"], env=mirror.env) as daemon:
        first = english(daemon)
    assert (first["model"], first["translation"]) == ("firefox:fr-en", "The mouse sleeps.")
    assert f"downloading file={MODEL} bytes={len(PACKED)} total={len(PACKED)}" in daemon.log
    assert mirror.fetched() == [LIST, mirror.entry["vocab"]["path"], mirror.entry["model"]["path"]]
    assert mirror.authorizations == {None}
    mirror.calls.clear()
    with Daemon(["firefox:fr-en"], env=mirror.env) as daemon:
        assert english(daemon) == first
    assert mirror.calls == []


def test_languages_are_downloaded_before_ready_and_follow_named_models(mirror):
    flags = ["--languages", "FR, deu"]
    with Daemon([TOY_MARIAN, "firefox:fr-en"], *flags, env=mirror.env) as daemon:
        assert len(mirror.calls) == 7  # the list twice, and five files
        mirror.calls.clear()
        assert listed(daemon) == ["toy-marian", "firefox:fr-en", "firefox:en-de"]
        reply = daemon.post("translate", text="La souris dort.", source_lang="fr", target_lang="de")
        assert reply["translation"] == "Die Maus schläft."
    with Daemon([], *flags, env=mirror.env) as daemon:
        assert english(daemon)["translation"] == "The mouse sleeps."
    assert mirror.calls == []


@pytest.mark.parametrize(
    ("languages", "expected"),
    [
        ("fr,de", "en-de fr-en"),
        ("fr", "fr-en"),
        ("es,fr", "es-fr fr-en en-es"),
        ("en,zh-TW", "en-zh_Hant"),
        ("zh-Hans,en,", "en-zh"),
        ("All", "en-de fr-en es-fr en-es en-zh en-zh_Hant"),
    ],
)
def test_only_the_models_on_a_route_are_fetched(mirror, languages, expected):
    for pair in ("es-fr", "en-es", "en-zh", "en-zh_hant"):
        mirror.publish(pair, TOY_FIREFOX)
    mirror.publish("de-en", TOY_FIREFOX, status=None)
    folders = pull(mirror, "--languages", languages)
    assert sorted(folder.parent.name for folder in folders) == sorted(expected.split())
    assert mirror.fetched().count(LIST) == 1


def test_languages_come_from_a_variable_or_the_file(mirror, tmp_path):
    file = tmp_path / "settings.json"
    for languages in (["fr", "de"], "fr,de"):
        file.write_text(json.dumps({"languages": languages}))
        assert len(pull(mirror, "--config", file)) == 2
    mirror.env["SEARCHLIGHT_LANGUAGES"] = "fr de\r\n"
    assert len(pull(mirror, "--port", "0")) == 2


def test_the_largest_released_model_is_chosen_and_kept_until_a_pull_has_finished(mirror):
    (old,) = pull(mirror)
    mirror.publish("fr-en", TOY_FIREFOX, "base", "Nightly")
    best = mirror.publish("fr-en", TOY_FIREFOX_GZIPPED, "base-memory", "Release Desktop")
    mirror.publish("fr-en", TOY_FIREFOX, "tiny")
    packed = mirror.files.pop(best["model"]["path"])
    assert "refuses with status 404" in failure(mirror)
    with Daemon(["firefox:fr-en"], env=mirror.env) as daemon:
        assert english(daemon)["revision"] == old.name
    mirror.files[best["model"]["path"]] = packed
    (new,) = pull(mirror)
    assert (new / MODEL).read_bytes() == gzip.decompress(packed)


def test_a_cached_list_is_fetched_again_for_a_new_language(mirror):
    pull(mirror)
    mirror.publish("en-hbs", TOY_FIREFOX)
    with Daemon([], "--languages", "hbs", env=mirror.env) as daemon:
        assert listed(daemon) == ["firefox:en-hbs"]


def test_the_cache_serves_while_another_mirror_is_down(mirror):
    folders = pull(mirror, "--languages", "all")
    mirror.status = 503
    mirror.env["SEARCHLIGHT_CATALOGUE"] += "?other"
    mirror.calls.clear()
    with Daemon([], "--languages", "all", env=mirror.env) as daemon:
        assert english(daemon)["translation"] == "The mouse sleeps."
    assert len(mirror.calls) == 1
    assert pull(mirror, "--languages", "all") == folders
    assert "not in the cache; cannot get the catalogue" in failure(mirror, "pull", "firefox:en-pt")


def test_a_cut_download_resumes(mirror):
    mirror.cut_at = 1000
    assert f"cannot get {MODEL}" in failure(mirror)
    mirror.cut_at = None
    mirror.calls.clear()
    (folder,) = pull(mirror)
    assert mirror.calls == [(LIST, None), (mirror.entry["model"]["path"], "bytes=1000-")]
    assert (folder / MODEL).read_bytes() == CONTENT
    assert sorted(path.name for path in folder.glob("[!.]*")) == [MODEL, "vocab.fren.spm.gz"]


def test_a_mirror_may_have_a_relative_base_and_unpacked_files(mirror):
    mirror.listing["baseUrl"] = ".."
    for key in ("model", "vocab"):
        mirror.files[mirror.entry[key]["path"]] = files_in(TOY_FIREFOX)[key][0]
    with Daemon(["firefox:fr-en"], env=mirror.env) as daemon:
        assert english(daemon)["translation"] == "The mouse sleeps."


@pytest.mark.parametrize("file", [MODEL, "vocab.fren.spm.gz"])
def test_a_damaged_cache_is_mended_at_the_start_but_never_by_a_request(mirror, file):
    (folder,) = pull(mirror)
    whole = (folder / file).read_bytes()
    with Daemon([], "--languages", "all", env=mirror.env) as daemon:
        (folder / file).write_bytes(whole[:-100])
        mirror.calls.clear()
        reply = daemon.client.post("/v1/translate", json={"text": "La souris.", "model": "firefox:fr-en"})
        assert f"model firefox:fr-en: {file} is cut short" in reply.json()["detail"]
        assert daemon.post("translate", text="The mouse sleeps.", model="firefox:en-de")["translation"]
        assert mirror.calls == []
    with Daemon([], "--languages", "all", env=mirror.env):
        assert (folder / file).read_bytes() == whole
    (folder / file).write_bytes(whole[:5000] + bytes(100) + whole[5100:])
    mirror.status = 503
    assert f"the cached {file}" in failure(mirror)
    mirror.status = None
    assert (pull(mirror)[0] / file).read_bytes() == whole


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (gzip.compress(CONTENT[::-1], 1), "does not match its checksum"),
        (gzip.compress(bytes(4 * len(CONTENT))), f"expands past its stated size of {len(CONTENT)} bytes"),
        (gzip.compress(CONTENT[:-1], 1), f"where the catalogue states {len(CONTENT)}"),
        (PACKED[:-20], "is cut short"),
        (bytes(2 << 20), "is larger than"),
    ],
    ids=["checksum", "expanding", "smaller", "cut", "endless"],
)
def test_a_bad_download_is_named_and_not_kept(mirror, sent, expected):
    mirror.files[mirror.entry["model"]["path"]] = sent
    assert expected in failure(mirror)
    assert not [path for path in mirror.cache.rglob("model.*") if path.stat().st_size]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"path": "../../model.fren.bin.gz"}, "leaves the catalogue's folder"),
        ({"path": "models/.."}, "leaves the catalogue's folder"),
        ({"path": "/model.fren.bin.gz"}, "leaves the catalogue's folder"),
        ({"path": "models\\..\\model.gz"}, "leaves the catalogue's folder"),
        ({"path": None}, "no path"),
        ({"uncompressedSize": 10**12}, "at most 256 MiB"),
        ({"uncompressedHash": "../x"}, "no SHA-256"),
    ],
)
def test_a_bad_entry_is_named_before_any_download(mirror, change, expected):
    mirror.entry["model"] |= change
    message = failure(mirror, "serve", "--languages", "fr")
    assert "model firefox:fr-en: " in message
    assert expected in message
    assert mirror.fetched() == [LIST]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--languages", "en,klingon"], 'the language "klingon"; it has en fr de'),
        (["--languages", "en"], "besides English"),
        (["--languages", "de,es"], "no route between es and the other languages"),
        (["firefox:en-fr"], "no released model from en to fr"),
        (["firefox:fr-de"], "to go through English"),
        (["firefox:../en"], "as in firefox:en-pt"),
        (["firefox:fr-en", "--catalogue", "models.json"], "must start with http:// or https://"),
    ],
)
def test_what_the_catalogue_lacks_is_named(mirror, arguments, expected):
    mirror.publish("en-es", TOY_FIREFOX)
    assert expected in failure(mirror, "pull", *arguments)


@pytest.mark.parametrize(
    ("content", "expected"), [(b"<html>", "is not valid JSON"), (b'{"data": []}', 'lacks "baseUrl"')]
)
def test_a_page_that_is_no_catalogue_is_named(mirror, content, expected):
    mirror.files[LIST] = content
    assert expected in failure(mirror)
