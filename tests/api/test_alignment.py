"""Word links, profiles and `searchlight calibrate`."""

import itertools
import json
import re

import numpy as np
import pytest
from daemon import FIXTURES, TOY_FIREFOX, TOY_MARIAN, TOY_T5, Daemon, run

PAIR = {
    "text": "A cow sees the green house!",
    "target": "Une vache voit la maison verte!",
    "target_lang": "fr",
}
NOUNS = {"car": "voiture", "house": "maison", "cow": "vache", "door": "porte", "mouse": "souris"}
COLOURS = {"red": "rouge", "green": "verte", "black": "noire"}
TEXT = [
    f"The {colour} {noun} sleeps. ||| La {NOUNS[noun]} {COLOURS[colour]} dort."
    for noun, colour in itertools.product(NOUNS, COLOURS)
]
GOLD = ["1-1 2-3 3-2 4-4 1p2"] * len(TEXT)


def calibrate(folder, text, gold=None, *flags):
    (folder / "text").write_bytes(text if isinstance(text, bytes) else text.encode())
    if gold is not None:
        (folder / "gold").write_bytes(gold.encode())
        flags = ("--gold", folder / "gold", *flags)
    shared = ("--target-lang", "fr", "--threads", 1, "--profile-dir", folder / "new" / "profiles")
    return run("calibrate", TOY_T5, "--text", folder / "text", *shared, *flags)


def saved(folder):
    (path,) = (folder / "new" / "profiles").iterdir()
    return path


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calibrated")
    done = calibrate(folder, "\n".join(TEXT), "\n".join(GOLD))
    assert done.returncode == 0, done.stderr
    default, fitted, held_out = map(float, re.findall(r"([\d.]+)%", done.stdout))
    assert max(fitted, held_out) < default / 2
    return saved(folder)


def test_the_matrix_is_the_mixture_that_method_names(toy_t5):
    heads = [
        {"layer": 0, "head": 1, "shift": True, "weight": 3},
        {"layer": -1, "head": 2, "shift": False, "weight": 1},
    ]
    weights = np.array([step["weights"] for step in toy_t5.post("attention", **PAIR)["steps"]])
    shifted = np.concatenate([weights[1:], weights[-1:]])
    alignment = toy_t5.post("align", **PAIR, alignment_heads=heads)["alignment"]
    np.testing.assert_allclose(
        alignment["matrix"], 0.75 * shifted[:, 0, 1] + 0.25 * weights[:, 1, 2], atol=1e-6
    )
    np.testing.assert_allclose(np.sum(alignment["word_matrix"], axis=1), 1, atol=1e-5)
    assert [(head["layer"], head["weight"]) for head in alignment["method"]["heads"]] == [
        (0, 0.75),
        (1, 0.25),
    ]


@pytest.mark.parametrize(
    ("change", "named"),
    [({"layer": 2}, "layer"), ({"head": -5}, "head"), ({"weight": 0}, "weight"), ({"weight": -1}, "weight")],
)
def test_bad_heads_are_refused(toy_t5, change, named):
    heads = [{"layer": 0, "head": 0, "shift": False, "weight": 1} | change]
    assert named in toy_t5.refusal(400, "align", **PAIR, alignment_heads=heads)


def test_a_profile_is_found_by_the_weights_under_any_name(profile, tmp_path, toy_t5):
    (tmp_path / "renamed").symlink_to(TOY_T5)
    (tmp_path / "other.json").write_text(
        json.dumps(json.loads(profile.read_text()) | {"fingerprint": "0", "version": 9})
    )
    (tmp_path / "some name.json").write_bytes(profile.read_bytes())
    with Daemon([tmp_path / "renamed"], "--profile-dir", tmp_path) as daemon:
        reply = daemon.post(
            "align", text="The black cow sleeps.", target="La vache noire dort.", target_lang="fr"
        )
    assert reply["alignment"]["method"]["origin"] == "profile"
    assert (
        {"0-0", "1-2", "2-1", "3-3"}
        <= set(reply["alignment"]["pharaoh"].split())
        <= {"0-0", "0-1", "1-2", "2-1", "3-3"}
    )
    assert toy_t5.post("align", **PAIR)["alignment"]["method"]["origin"] == "default"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "version is 3"),
        ({"alignment_heads": [{"layer": 7, "head": 0, "shift": True, "weight": 1}]}, "layer is 7"),
        ({"version": 1, "link_weights": {"bais": 1}}, "link_weights"),
        ({"link_weights": {"bias": 1}}, "belong to version 1"),
        ({"network": [0.5, 1]}, "in base64"),
        ({"network": "AAAAAA=="}, "in base64"),
    ],
)
def test_a_faulty_profile_is_named(profile, tmp_path, change, cause):
    (tmp_path / "faulty.json").write_text(json.dumps(json.loads(profile.read_text()) | change))
    done = run("serve", TOY_T5, "--port", 0, "--profile-dir", tmp_path)
    assert done.returncode != 0 and "faulty.json" in done.stderr and cause in done.stderr


@pytest.mark.parametrize(
    ("text", "gold"),
    [
        ("\ufeff" + "\r\n".join(TEXT) + "\r\n\r\n", "\ufeff" + " \r\n".join(GOLD)),
        ("\n\n".join(TEXT).replace(" ||| ", "\t"), "\n".join(GOLD).replace("p", "?")),
        ("\r".join(TEXT), "0-0 1-2 2-1 3-3 0P1 0-0\n" * len(TEXT)),
    ],
)
def test_files_in_other_forms_give_the_same_profile(profile, tmp_path, text, gold):
    assert calibrate(tmp_path, text, gold).returncode == 0
    assert saved(tmp_path).read_text() == profile.read_text()


@pytest.mark.parametrize(
    ("text", "gold", "cause"),
    [
        ("\n", None, "no sentences"),
        ("café".encode("latin-1"), None, "line 1: this is not UTF-8"),
        ("a b ||| c d\na ||| c", "1-1", "line for line"),
        ("a b ||| c d", "1-1 2_2", "line 1: link 2 is malformed"),
        ("a b ||| c d\na b ||| c d", "2-2\n1-3", "line 2"),
        ("a b ||| c d", "1-1", "--gold-base"),
        ("a\tb\tc", None, "more than two columns"),
        ("a b", "1-1", "need a pair"),
    ],
)
def test_faulty_files_are_named_and_nothing_is_saved(tmp_path, text, gold, cause):
    done = calibrate(tmp_path, text, gold)
    assert done.returncode == 1 and cause in done.stderr
    assert not list(tmp_path.rglob("*.json"))


def test_a_version_1_profile_gives_the_links_of_its_release():
    """Release 0.1.0 wrote the profile and these links."""
    folder = FIXTURES / "released-profile"
    with Daemon([TOY_T5, TOY_FIREFOX], "--profile-dir", folder) as daemon:
        for case in map(json.loads, (folder / "links.jsonl").read_text().splitlines()):
            reply = daemon.post(
                "align", text=case["text"], target=case["target"], source_lang="en", target_lang="fr"
            )
            links = [
                [link["source_index"], link["target_index"], link["weight"]]
                for link in reply["alignment"]["links"]
            ]
            np.testing.assert_allclose(links, case["links"], atol=2e-3)


def weights(reply, turned=False):
    order = slice(None, None, -1 if turned else 1)
    return {
        (link["source_index"], link["target_index"])[order]: link["weight"]
        for link in reply["alignment"]["links"]
    }


def test_the_reverse_model_has_half_the_say(toy_marian):
    pair = {"text": "The red mouse sees a quiet woman.", "target": "La souris rouge voit une femme calme."}
    turned = {"text": pair["target"], "target": pair["text"], "source_lang": "fr", "target_lang": "en"}
    alone = toy_marian.post("align", **pair)
    with Daemon([TOY_FIREFOX]) as daemon:
        back = weights(daemon.post("align", **turned), turned=True)
    with Daemon([TOY_MARIAN, TOY_FIREFOX]) as daemon:
        both = daemon.post("align", **pair, source_lang="en", target_lang="fr")
        assert weights(daemon.post("align", **turned), turned=True) == pytest.approx(weights(both))
        too_long = "la " * 2000
        mixed = daemon.post(
            "align",
            text=[pair["text"], "A cow."],
            target=[pair["target"], too_long],
            source_lang="en",
            target_lang="fr",
        )
        assert mixed[0] == both and "target has" in mixed[1]["error"]["detail"]
        detected = daemon.post(
            "align", text=[pair["text"]], target=[pair["target"]], source_lang="auto", target_lang="fr"
        )
        assert detected[0]["alignment"] == both["alignment"]
        heads = both["alignment"]["method"]["heads"]
        asked = daemon.post("align", **pair, source_lang="en", target_lang="fr", alignment_heads=heads)
    shared = back.keys() & weights(alone).keys()
    assert len(shared) > 3
    assert {key: weights(both)[key] for key in shared} == pytest.approx(
        {key: (back[key] + weights(alone)[key]) / 2 for key in shared}, abs=1e-6
    )
    assert both["alignment"]["matrix"] == alone["alignment"]["matrix"]
    assert both["alignment"]["method"]["reverse_model"] == TOY_FIREFOX.name
    assert "reverse_model" not in alone["alignment"]["method"] | asked["alignment"]["method"]


def test_plain_sentences_are_enough(tmp_path):
    done = calibrate(tmp_path, "\n".join(line.split("|||")[0] for line in TEXT))
    assert done.returncode == 0 and "error rate" not in done.stdout
    assert sum(
        head["weight"] for head in json.loads(saved(tmp_path).read_text())["alignment_heads"]
    ) == pytest.approx(1, abs=1e-3)


def test_the_shipped_profile_aligns_t5_small(t5_small):
    """It was fitted on these pairs among others, so this guards the code and measures nothing."""
    pairs = [
        line.split(" ||| ") for line in (FIXTURES / "alignment-en-de.txt").read_text("utf-8").splitlines()
    ]
    sources, targets = zip(*pairs, strict=True)
    replies = t5_small.post("align", text=sources, target=targets, target_lang="de", matrix=False)
    matched = total = 0
    for reply, line in zip(
        replies, (FIXTURES / "alignment-en-de.gold").read_text().splitlines(), strict=True
    ):
        assert reply["alignment"]["method"]["origin"] == "profile"
        gold = {f"{int(i) - 1}-{int(j) - 1}": mark for i, mark, j in re.findall(r"(\d+)([-p])(\d+)", line)}
        links = reply["alignment"]["pharaoh"].split()
        matched += sum({"-": 2, "p": 1, None: 0}[gold.get(link)] for link in links)
        total += len(links) + line.count("-")
    assert 1 - matched / total < 0.06
