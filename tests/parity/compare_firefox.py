"""Compares the daemon, in float32 with guards off, with the PyTorch reference on a folder of Firefox's files.

    python tests/parity/compare_firefox.py FOLDER sentences.txt

Exits with 1 if they disagree.
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

import numpy as np
import safetensors.numpy
import torch
from daemon import Daemon
from firefox_reference import END, batch_of, load_network, load_vocabulary

ALLOWED = {"weights": 1e-4, "encoder_weights": 1e-4, "context": 1e-4, "logprobs": 1e-3}  # all absolute
SHARE_THE_SAME = 0.99
BATCH = 32


def greedy(network, sources, most):
    order, found = sorted(range(len(sources)), key=lambda index: len(sources[index])), {}
    for at in range(0, len(order), BATCH):
        batch = order[at : at + BATCH]
        found |= zip(batch, network.greedy(*batch_of([sources[index] for index in batch]), most), strict=True)
    return [found[index] for index in range(len(sources))]


def trace(network, source, target):
    """From a teacher-forced pass, as [layer][head][step][...]."""
    logits, encoder, cross = network.force(*batch_of([source]), torch.tensor([target]))
    return {
        "weights": torch.cat(cross.weights),
        "encoder_weights": torch.cat(encoder.weights),
        "context": torch.cat(cross.context),
        "logprobs": logits[0].log_softmax(-1)[range(len(target)), target],
    }


def ask(daemon, **fields):
    """A reply, and the numbers that `trace` gives."""
    fields |= {"guards": False, "include": [name for name in ALLOWED if name != "logprobs"]}
    reply = daemon.post("attention", **fields | {"include": []})
    answer = daemon.client.post("/v1/attention", json=fields, headers={"Accept": "application/x-safetensors"})
    return reply, safetensors.numpy.load(answer.content) | {"logprobs": np.array(reply["target"]["logprobs"])}


@torch.inference_mode()
def compare(folder, lines, most, traced):
    """How many lines get the same tokens, and the largest errors on the first `traced`."""
    network, reader = load_network(folder), load_vocabulary(folder, "src")
    sources = [[*reader.encode(line), END] for line in lines]
    expected, worst = greedy(network, sources, most), dict.fromkeys(ALLOWED, 0.0)
    with Daemon([folder], "--precision", "float32") as daemon:
        replies = daemon.post("attention", text=lines, guards=False, include=[], max_tokens=most)
        same = sum(
            (reply["source"]["ids"], reply["target"]["ids"]) == pair
            for reply, pair in zip(replies, zip(sources, expected, strict=True), strict=True)
        )
        for number, (line, source) in enumerate(zip(lines[:traced], sources, strict=False)):
            reply, ours = ask(daemon, text=line, max_tokens=most, beam_size=4 if number % 2 else 1)
            for name, theirs in trace(network, source, reply["target"]["ids"]).items():
                assert ours[name].shape == theirs.shape, name
                worst[name] = float(np.max([worst[name], np.abs(ours[name] - theirs.numpy()).max()]))
    return same, worst


def agrees(same, count, worst):
    return same >= SHARE_THE_SAME * count and all(worst[name] <= most for name, most in ALLOWED.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("file", metavar="FILE", type=Path, help="UTF-8, one sentence a line")
    parser.add_argument("--traced", type=int, default=100, help="lines whose numbers are compared too")
    options = parser.parse_args()
    torch.set_num_threads(1)
    lines = [line for line in options.file.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    same, worst = compare(options.folder, lines, 200, options.traced)
    print(f"{same} of {len(lines)} lines the same;", *(f"{name} within {worst[name]:.1e}" for name in worst))
    return 0 if agrees(same, len(lines), worst) else 1


if __name__ == "__main__":
    sys.exit(main())
