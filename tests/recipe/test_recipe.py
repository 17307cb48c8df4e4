"""The training recipe as a student uses it, and the bundled models against PyTorch. Needs PyTorch."""

import random
import shutil

import numpy as np
import pytest
import torch
import toy

# isort: split
import corpus
import learning
from daemon import Daemon
from network import Network, Shape
from pairs import read_pairs

WEIGHTS = "model.safetensors"
SHORT = ("--updates", 6, "--save-every", 3)


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "pairs.tsv"
    path.write_text(toy.corpus_text(), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def trained(pairs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    toy.train(pairs, folder, *SHORT, "--dev", pairs)
    return folder


def assert_daemon_agrees(folder, texts):
    with Daemon([folder]) as daemon:
        for case in toy.greedy(folder, texts, max_tokens=80):
            fields = {"text": case["text"], "beam_size": 1, "max_tokens": 80, "guards": False}
            (sentence,) = daemon.post("translate", split="none", **fields)["sentences"]
            assert sentence["target"]["ids"] == case["ids"]
            np.testing.assert_allclose(sentence["target"]["logprobs"], case["logprobs"], rtol=0, atol=1e-4)
            for name in {"weights", "context"} & set(case):
                actual = [step[name][0][0] for step in daemon.post("context", **fields)["steps"]]
                np.testing.assert_allclose(actual, case[name], rtol=0, atol=1e-4)


def test_the_daemon_serves_what_the_recipe_writes(trained):
    assert_daemon_agrees(trained, ["the red car is here."])


@pytest.mark.parametrize("name", ["lstm-en-fr", "lstm-en-fr-fixed"])
def test_a_bundled_model_matches_pytorch(name):
    lines = (toy.ROOT / "tests/fixtures/word-pairs-en-fr.tsv").read_text(encoding="utf-8").splitlines()
    texts = [line.split("\t")[0] for line in lines]
    assert_daemon_agrees(toy.ROOT / "models" / name, [*texts, " ".join(texts[14:])])


def test_an_interrupted_run_resumes_to_the_same_weights(pairs, trained, tmp_path, monkeypatch, capsys):
    update = learning.Learner.update

    def interrupt_the_fifth(self, batches, progress):
        if progress > 4 / 6:
            raise KeyboardInterrupt
        return update(self, batches, progress)

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="interrupted"):
        patch.setattr(learning.Learner, "update", interrupt_the_fifth)
        toy.train(pairs, tmp_path, *SHORT)
    toy.train(pairs, tmp_path, *SHORT, "--report-every", 1)
    progress = capsys.readouterr().out
    assert "update 4/6" in progress and "update 3/6" not in progress
    assert (tmp_path / WEIGHTS).read_bytes() == (trained / WEIGHTS).read_bytes()


def test_a_run_goes_on_with_other_text_only_when_told(pairs, trained, tmp_path, capsys):
    folder, other = shutil.copytree(trained, tmp_path / "model"), tmp_path / "other.tsv"
    other.write_text("".join(pairs.read_text("utf-8").splitlines(keepends=True)[::2]), "utf-8")
    with pytest.raises(SystemExit, match="different training text"):
        toy.train(other, folder, "--updates", 8)
    toy.train(other, folder, "--updates", 8, "--new-text", "--report-every", 1)
    progress = capsys.readouterr().out
    assert "update 7/8" in progress and "update 6/8" not in progress
    assert (folder / "spiece.model").read_bytes() == (trained / "spiece.model").read_bytes()
    assert (folder / WEIGHTS).read_bytes() != (trained / WEIGHTS).read_bytes()


def test_another_run_never_overwrites_a_model(pairs, trained, tmp_path):
    with pytest.raises(SystemExit, match="different --score"):
        toy.train(pairs, trained, "--score", "none")
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(SystemExit, match="already holds a model"):
        toy.train(pairs, tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffa b\tc\r\nd\té\r\n",
        "a b\tc\rd\té",
        "\n a b \t c\t\n \t\nd\té\n\n",
        "a b\tc\tcredit\nd\té\tcredit\n",
    ],
)
def test_files_are_read_as_people_save_them(tmp_path, content):
    (tmp_path / "pairs").write_bytes(content.encode())
    assert read_pairs(tmp_path / "pairs") == [("a b", "c"), ("d", "é")]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"", "no sentence pairs"),
        (b"a\tb\n\nc,d\n", "line 3: expected a source, a tab and a target"),
        (b"a\tb\n\tc\n", "line 2: expected"),
        (b"a\tb\nc\td\te\n", "line 2: 3 columns"),
        ("é\tb".encode("latin-1"), "not UTF-8"),
        ("a\tb".encode("utf-16"), "not UTF-8"),
        (None, "No such file"),
    ],
)
def test_a_faulty_file_is_named_before_any_work(tmp_path, content, named):
    if content is not None:
        (tmp_path / "pairs").write_bytes(content)
    with pytest.raises(SystemExit, match=named):
        toy.train(tmp_path / "pairs", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_groups_lose_no_example_and_need_no_source_padding():
    draw = random.Random(1).randint
    examples = [([i] * draw(1, 6), [i] * draw(1, 30)) for i in range(500)]
    groups = list(corpus.group(examples, 60))
    assert sorted(example for rows in groups for example in rows) == examples
    assert all(corpus.to_batch(rows).wanted.numel() <= 60 for rows in groups)


def test_the_sampled_loss_estimates_the_exact_one():
    torch.manual_seed(1)
    network = Network(Shape(2000, 16, 1, "dot"))
    batch = corpus.to_batch([([5, 6, 2], [7, 8, 9, 2]), ([9, 4, 2], [3, 2])])
    logits = network.logits(network(batch.source, batch.written).output).flatten(0, 1)
    exact = torch.nn.functional.cross_entropy(logits, batch.wanted.flatten(), ignore_index=-1).item() * 6
    assert learning.summed_loss(network, batch).item() == pytest.approx(exact)
    sampled = [learning.summed_loss(network, batch, 1 / 6).item() for _ in range(20)]
    assert np.mean(sampled) == pytest.approx(exact, rel=0.01)


def test_training_works_without_bfloat16(pairs, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(learning, "has_fast_bfloat16", lambda: False)
    toy.train(pairs, tmp_path, "--updates", 40, "--report-every", 10, "--score", "additive")
    losses = [float(line.split()[3]) for line in capsys.readouterr().out.splitlines() if " loss " in line]
    assert losses[-1] < losses[0] - 0.2
