"""Folders of Firefox's files: every route, and every way in which the files can be wrong."""

import gzip
import os
import shutil
import struct
from pathlib import Path

import marian_file
import numpy as np
import pytest
from daemon import TOY_FIREFOX, TOY_FIREFOX_GZIPPED, TOY_MARIAN, Daemon, run

MODEL, VOCABULARY = "model.fren.intgemm.alphas.bin", "vocab.fren.spm"
CONTENT = (TOY_FIREFOX / MODEL).read_bytes()
FRENCH = {"text": "La souris rouge dort.", "model": TOY_FIREFOX.name}


@pytest.fixture(scope="module")
def daemon():
    with Daemon([TOY_FIREFOX, TOY_FIREFOX_GZIPPED, TOY_MARIAN]) as daemon:
        yield daemon


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(TOY_FIREFOX, tmp_path / "model")


def refusal(folder):
    result = run("serve", folder, "--port", "0")
    assert result.returncode == 1, result.stderr
    (line,) = result.stderr.splitlines()
    return line


def test_the_name_of_the_file_gives_the_direction_and_auto_is_int8(daemon):
    models = daemon.client.get("/v1/models").json()["models"]
    assert [(model["precision"], *model["directions"][0].values()) for model in models] == [
        ("int8", "fr", "en"),
        ("int8", "en", "de"),
        ("float32", "en", "fr"),
    ]


@pytest.mark.parametrize("beam_size", [1, 4])
def test_one_vocabulary_or_two_gzipped_or_not(daemon, beam_size):
    english = daemon.post("translate", **FRENCH, beam_size=beam_size)["translation"]
    assert english == "The red mouse sleeps."
    german = daemon.post("translate", text=english, target_lang="de", beam_size=beam_size)["translation"]
    assert german == "Die rote Maus schläft."


def test_the_trained_head_aligns(daemon):
    (sentence,) = daemon.post("translate", **FRENCH)["sentences"]
    links = {(link["source"], link["target"]) for link in sentence["alignment"]["links"]}
    assert {("rouge", "red"), ("souris", "mouse"), ("dort", "sleeps")} <= links


def weights_of(steps):
    return [step["weights"] for step in steps]


def test_beams_streams_and_forced_targets_carry_the_same_state(daemon):
    greedy = daemon.post("attention", **FRENCH)
    expected = weights_of(greedy["steps"])
    assert weights_of(daemon.post("attention", **FRENCH, beam_size=4)["steps"]) == expected
    assert (
        weights_of(daemon.post("attention", **FRENCH, target=greedy["target"]["text"])["steps"]) == expected
    )
    assert (
        weights_of(data for name, data in daemon.events("attention", **FRENCH) if name == "step") == expected
    )


def test_an_edit_changes_what_is_written(daemon):
    plain = daemon.post("attention", **FRENCH)
    red = [i for i, span in enumerate(plain["source"]["spans"]) if span and 10 <= span[0] < 15]
    edited = daemon.post("attention", **FRENCH, edits=[{"mask": red}])
    assert not np.array(weights_of(edited["steps"]))[..., red].any()
    assert edited["steps"][1]["logprob"] != plain["steps"][1]["logprob"]


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"include": ["decoder_weights"]}, "decoder_weights"),
        ({"edits": [{"attention": "decoder", "ablate": True}]}, "decoder"),
    ],
)
def test_what_the_decoder_lacks_is_refused_by_name(daemon, fields, name):
    detail = daemon.refusal(400, "attention", **FRENCH, **fields)
    assert name in detail
    assert "self-attention" in detail


@pytest.mark.parametrize("method", ["alti", "occlusion", "rollout"])
def test_each_explanation_covers_every_token(daemon, method):
    reply = daemon.post("explain", **FRENCH, method=method)
    shares = np.array(reply["source_attribution"], float)
    assert shares.shape == (len(reply["target"]["ids"]), len(reply["source"]["ids"]))
    assert np.isfinite(shares).all() and shares.any()


def test_only_the_heads_that_it_has_are_ranked(daemon):
    reply = daemon.post("heads", text=[FRENCH["text"]], model=FRENCH["model"])
    assert {"cross", "encoder", "decoder"} & set(reply) == {"cross", "encoder"}
    detail = daemon.refusal(400, "heads", text=[FRENCH["text"]], model=FRENCH["model"], attention=["decoder"])
    assert "self-attention" in detail


def test_the_files_may_be_renamed_and_lie_beside_their_gzipped_copies(folder):
    (folder / f"{VOCABULARY}.gz").write_bytes(gzip.compress((folder / VOCABULARY).read_bytes(), 1))
    (folder / "lex.50.50.fren.s2t.bin").write_bytes(b"unused")
    (folder / MODEL).rename(folder / "Model.zh_hanten.intgemm8.BIN")
    with Daemon([folder], "--precision", "float32") as daemon:
        reply = daemon.post("translate", text=FRENCH["text"], source_lang="zh-TW", guards=False)
    assert (reply["precision"], reply["translation"]) == ("float32", "The red mouse sleeps.")


def with_items(**changes):
    items = marian_file.parse(CONTENT) | changes
    return marian_file.serialise({name: item for name, item in items.items() if item})


def with_setting(old, new):
    text = marian_file.text_of(marian_file.parse(CONTENT)[marian_file.SETTINGS])
    assert old in text
    return with_items(**{marian_file.SETTINGS: marian_file.text_item(text.replace(old, new))})


PACKED = gzip.compress(CONTENT, 1)
SQUARE = np.ones((48, 48))
BAD_MODELS = {
    "is cut short": CONTENT[:2000],
    "is cut short: it ends within": CONTENT[:-1000],
    "bytes after its last item": CONTENT + b"\0",
    "is not Marian's binary file": b"PK\3\4" + CONTENT,
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\n",
    "cut short, or once unpacked is larger": PACKED[:5000] + b"\xff" * 4,
    "expands past its stated size of 1000 bytes": PACKED[:-4] + struct.pack("<I", 1000),
    "damaged gzip file": PACKED[:-8] + bytes(4) + PACKED[-4:],
    "lack the tensor decoder_l2_rnn_W,": with_items(decoder_l2_rnn_W=None),
    "decoder_l1_rnn_W has the shape [47, 48]": with_items(
        decoder_l1_rnn_W=marian_file.int8_item("", SQUARE[:, 1:])
    ),
    "lacks its scale": with_items(decoder_l1_rnn_W=marian_file.Item(marian_file.INT8, (48, 48), bytes(2560))),
    "has the type 0x1101": with_items(decoder_l1_rnn_W=marian_file.Item(0x1101, (48, 48), bytes(2560))),
    "not a number": with_items(decoder_l1_rnn_bf=marian_file.float_item(SQUARE[0] * np.nan)),
    "must hold its settings": with_items(**{marian_file.SETTINGS: None}),
    "is not valid YAML": with_setting("dec-cell: ssru", "dec-cell: 'ssru"),
    "dec-cell": with_setting("ssru", "gru"),
    "transformer-decoder-autoreg": with_setting("autoreg: rnn", "autoreg: self-attention"),
    "transformer-rnn-projection": with_setting("type:", "transformer-rnn-projection: true\ntype:"),
    "lack the tensor encoder_l3": with_setting("enc-depth: 2", "enc-depth: 3"),
    "decoder_l2": with_setting("dec-depth: 2", "dec-depth: 1"),
}


@pytest.mark.parametrize("expected", BAD_MODELS)
def test_a_bad_model_file_is_named(folder, expected):
    (folder / MODEL).write_bytes(BAD_MODELS[expected])
    assert expected in refusal(folder)


def test_an_oversized_file_is_refused_unread(folder):
    os.truncate(folder / MODEL, 1 << 30)
    assert "larger than the 256 MiB allowed" in refusal(folder)


def test_a_bad_folder_is_named(folder):
    (folder / VOCABULARY).write_bytes(marian_file.unpacked(TOY_FIREFOX_GZIPPED / "srcvocab.ende.spm.gz"))
    assert "may be another model's" in refusal(folder)
    os.truncate(folder / VOCABULARY, 1000)
    assert f"{VOCABULARY}: is cut" in refusal(folder)
    (folder / VOCABULARY).unlink()
    assert "vocab.PAIR.spm is missing" in refusal(folder)
    (folder / "model.mine.too.bin").write_bytes(CONTENT)
    assert "give each direction a folder of its own" in refusal(folder)
    (folder / MODEL).unlink()
    (folder / "model.mine.too.bin").rename(folder / "model.student.bin")
    assert "does not name its direction" in refusal(folder)


def test_a_request_does_not_learn_where_a_bad_folder_lies(folder):
    os.truncate(folder / VOCABULARY, 1000)
    with Daemon([folder], "--model-memory", "100MB") as daemon:
        detail = daemon.client.post("/v1/translate", json={"text": "La souris."}).json()["detail"]
    assert f"model model: {VOCABULARY}: is cut" in detail


def test_real_models():
    if not os.environ.get("SEARCHLIGHT_FIREFOX_MODELS"):
        pytest.skip("SEARCHLIGHT_FIREFOX_MODELS does not name a folder with Firefox's en-pt and pt-en")
    models = Path(os.environ["SEARCHLIGHT_FIREFOX_MODELS"])
    with Daemon([models / "en-pt", models / "pt-en"]) as daemon:
        there = daemon.post("translate", text="The red car is faster.", target_lang="pt")["translation"]
        back = daemon.post("translate", text=there, target_lang="en")["translation"]
    assert (there, back) == ("O carro vermelho é mais rápido.", "The red car is faster.")
