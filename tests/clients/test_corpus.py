"""Explanations, heads, and many texts at once."""

import io

import numpy as np
import pytest
from harness import CAR, MOUSE, SOURIS, TOY_T5, VOITURE, Daemon
from PIL import Image
from searchlight_client import Attention, Client, Corpus, Explanation, Problem

PAIRS = [(CAR, VOITURE), (MOUSE, SOURIS), ("the car " * 2000, "x"), ("Hello.", "Bonjour.")]


def test_many_traces_are_the_single_ones_and_pad_to_one_array(connect, daemon, client, tmp_path):
    fields = {"target_lang": "fr", "include": ["weights", "decoder_hidden"]}
    corpus = connect(daemon.url).attention_many(iter(PAIRS), batch_size=3, **fields)
    corpus.save(tmp_path / "corpus")
    loaded = Corpus.load(tmp_path / "corpus")
    assert {index: problem.status for index, problem in loaded.problems.items()} == {2: 413}
    weights, mask = loaded.padded("weights")
    for index in (0, 1, 3):
        alone = client.attention(PAIRS[index][0], target=PAIRS[index][1], **fields)
        assert loaded[index].json == corpus[index].json == alone.json
        np.testing.assert_array_equal(weights[index][mask[index]], alone.weights.ravel())
        np.testing.assert_array_equal(loaded[index].decoder_hidden, alone.decoder_hidden)
    assert not weights[~mask].any() and not mask[2].any()
    np.testing.assert_array_equal(mask[:, 0, 0], corpus.target_mask[:, :, None] & corpus.source_mask[:, None])


def test_batches_shrink_to_the_limits_and_show_progress(capsys):
    with Daemon([TOY_T5], "--max-items", 3) as tight, Client(tight.url) as client:
        corpus = client.attention_many([CAR, MOUSE] * 5, target_lang="fr", progress=True)
        assert [trace.target.text for trace in corpus] == [VOITURE, SOURIS] * 5
        assert client.attention_many([], target_lang="fr") == []
        with pytest.raises(Problem, match="beam_size"):
            client.attention_many([CAR, MOUSE], target_lang="fr", beam_size=0)
    assert "10/10" in capsys.readouterr().err


@pytest.mark.parametrize("method", ["alti", "occlusion", "rollout"])
def test_explanations(connect, daemon, method, tmp_path):
    client, fields = connect(daemon.url), {"target_lang": "fr", "method": method}
    expected = daemon.post("explain", text=MOUSE, **fields)
    client.explain(MOUSE, **fields).save(tmp_path / "one")
    for result in (Explanation.load(tmp_path / "one"), client.explain_many([CAR, MOUSE], **fields)[1]):
        for name in ("source_attribution", "word_attribution"):
            np.testing.assert_array_equal(getattr(result, name), np.float32(expected[name]))
        assert "souris" in result.draw().svg and method in result.draw(by="token").svg
    with pytest.raises(ValueError, match="no Attention"):
        Attention.load(tmp_path / "one")


def test_contrast_and_heads(daemon, client):
    other = "La voiture verte est garée dehors."
    result = client.explain(CAR, target_lang="fr", method="occlusion", contrast=other)
    assert result.contrast_attribution.shape == (len(result.source.ids),)
    assert result.contrast.token != result.target.tokens[result.contrast.step]
    heads = client.heads(PAIRS[:2], target_lang="fr", attention=["cross"])
    expected = daemon.post("heads", text=[CAR, MOUSE], target=[VOITURE, SOURIS], target_lang="fr")
    assert (
        heads.cross.importance[heads.cross.ranked()[0]] == np.float32(expected["cross"]["importance"]).max()
    )
    assert heads.texts == 2 and "head 3" in heads.draw().svg


def test_ids_interventions_and_sampling(client):
    trace = client.attention(CAR, target_lang="fr", include=["encoder_hidden", "lens"])
    assert trace.steps[0].lens[-1].token == trace.steps[0].token
    mouse = client.tokenize(MOUSE, target_lang="fr").source.ids
    replayed = client.attention_many(source_ids=[np.array(trace.source.ids), mouse], target_lang="fr")
    assert [one.target.text for one in replayed] == [VOITURE, SOURIS]
    state = np.ones_like(trace.encoder_hidden[1, 0])
    edit = {"state": "encoder", "layers": [0], "positions": [2], "set": state}
    edited = client.attention(CAR, target_lang="fr", include=["encoder_hidden"], edits=[edit])
    np.testing.assert_array_equal(edited.encoder_hidden[1, 2], state)
    drawn = client.translate(CAR, target_lang="fr", sample={"temperature": 5}, max_tokens=9)
    assert client.translate(CAR, target_lang="fr", sample=drawn.sample, max_tokens=9).json == drawn.json


def test_the_last_layer_and_a_png(client, tmp_path):
    trace = client.attention(CAR, target_lang="fr")
    picture = trace.draw(layers=[-1])
    assert picture == trace.draw(layers=[1]) != trace.draw(layers=[0])
    picture.save(tmp_path / "a.PNG")
    image = Image.open(io.BytesIO((tmp_path / "a.PNG").read_bytes()))
    assert image.format == "PNG" and f'width="{image.width // 2}"' in picture.svg
    assert len(image.getcolors(1 << 16)) > 50
    with pytest.raises(ValueError, match=r"\.svg or \.png"):
        picture.save(tmp_path / "a.jpg")
