"""Many models in little memory: loading on first use, giving way, and failing alone."""

import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from daemon import TOY_FIREFOX, Daemon, run

TEXT = "La souris rouge dort."
SOURCES = ["fr", "es", "it", "pt", "ro"]


def copy_as(parent, pair):
    """The toy under another direction's name."""
    folder = parent / pair
    folder.mkdir()
    for file in TOY_FIREFOX.iterdir():
        shutil.copy(file, folder / file.name.replace("fren", pair.replace("-", "")))
    return folder


@pytest.fixture
def folders(tmp_path):
    return [copy_as(tmp_path, f"{source}-en") for source in SOURCES] + [copy_as(tmp_path, "en-de")]


@pytest.fixture(scope="module")
def model_bytes():
    refused = run("serve", TOY_FIREFOX, "--port", "0", "--model-memory", "1000")
    assert refused.returncode == 1 and "--model-memory" in refused.stderr
    return (float(re.search(r"needs ([\d.]+) MB", refused.stderr)[1]) + 0.05) * 1e6


def with_room(folders, models, model_bytes):
    return Daemon(folders, "--model-memory", int(models * model_bytes))


def loaded(daemon):
    return {model["id"] for model in daemon.client.get("/v1/models").json()["models"] if model["loaded"]}


def english(daemon, source):
    return daemon.post("translate", text=TEXT, source_lang=source, target_lang="en")


def test_a_model_loads_on_first_use_and_the_one_unused_longest_gives_way(folders, model_bytes):
    with with_room(folders, 2, model_bytes) as daemon:
        assert loaded(daemon) == set()
        assert daemon.client.get("/v1/models").json()["models"][0]["layers"] is None
        daemon.refusal(400, "translate", text=TEXT, model="fr-en", target_lang="ja")
        assert loaded(daemon) == set()
        for source in ("fr", "es", "fr", "it"):
            assert english(daemon, source)["translation"] == "The red mouse sleeps."
        assert loaded(daemon) == {"fr-en", "it-en"}
        assert daemon.client.get("/v1/models").json()["models"][1]["layers"] > 0


def test_a_crowd_with_room_for_one_model_gets_the_replies_of_lone_models(folders, model_bytes):
    rng = random.Random(1)
    asked = [{"source_lang": rng.choice(SOURCES), "target_lang": rng.choice(["en", "de"])} for _ in range(60)]
    with Daemon(folders) as daemon:
        expected = [daemon.post("translate", text=TEXT, **pair) for pair in asked]
    with with_room(folders, 1, model_bytes) as daemon, ThreadPoolExecutor(12) as pool:
        assert list(pool.map(lambda pair: daemon.post("translate", text=TEXT, **pair), asked)) == expected
        assert len(loaded(daemon)) == 1


def test_steady_traffic_on_one_model_does_not_starve_another(folders, model_bytes):
    with with_room(folders, 1, model_bytes) as daemon, ThreadPoolExecutor(7) as pool:

        def keep_busy():
            while not waiter.done():
                daemon.post("translate", text=[TEXT] * 8, model="fr-en", min_tokens=40, alignment=False)

        def ask_once_it_is_busy():
            while "fr-en" not in loaded(daemon):
                pass
            return english(daemon, "es")

        waiter = pool.submit(ask_once_it_is_busy)
        for busy in [pool.submit(keep_busy) for _ in range(6)]:
            busy.result()
        assert waiter.result()["model"] == "es-en"


def test_a_model_that_fails_to_load_fails_only_its_own_requests(folders, model_bytes):
    with with_room(folders, 2, model_bytes) as daemon:
        (file,) = folders[1].glob("model.*")
        whole = file.read_bytes()
        file.write_bytes(whole[: len(whole) // 2])
        for target in ("en", "de"):
            detail = daemon.refusal(500, "translate", text=TEXT, source_lang="es", target_lang=target)
            assert "model es-en" in detail and file.name in detail and str(folders[1]) not in detail
        assert english(daemon, "fr")["translation"] == "The red mouse sleeps."
        file.write_bytes(whole)
        assert english(daemon, "es")["translation"] == "The red mouse sleeps."


def test_a_pair_is_aligned_both_ways_with_room_for_one_and_one_way_if_the_reverse_is_damaged(
    tmp_path, model_bytes
):
    folders = [copy_as(tmp_path, "fr-en"), copy_as(tmp_path, "en-fr")]
    pair = {"text": TEXT, "target": "The red mouse sleeps.", "source_lang": "fr", "target_lang": "en"}
    with with_room(folders, 1, model_bytes) as daemon:
        assert daemon.post("align", **pair)["alignment"]["method"]["reverse_model"] == "en-fr"
        (file,) = folders[1].glob("model.*")
        file.write_bytes(file.read_bytes()[:1000])
        alone = daemon.post("align", **pair)["alignment"]
        assert alone["links"] and "reverse_model" not in alone["method"]


def test_among_many_directions_a_refusal_names_the_side_at_fault(tmp_path):
    pairs = [f"{first}{second}-en" for first in "bcfgkms" for second in "aeioukrs"] + ["en-de"]
    with Daemon([copy_as(tmp_path, pair) for pair in pairs], "--model-memory", "1GB") as daemon:

        def refusal(source, target):
            return daemon.refusal(400, "translate", text=TEXT, source_lang=source, target_lang=target)

        assert refusal("zz", "de").startswith(
            'source_lang: no model translates from "zz"; the choices are ba, be'
        )
        assert refusal("fr", "zz") == 'target_lang: no model translates to "zz"; the choices are en, de'
