"""How far the daemon's attention weights are from float64's on a long text, beside PyTorch's float32.

rounding.py facebook/bart-large-cnn news.en --join 8
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

import agreement
import numpy as np
import torch
from daemon import Daemon
from reference import Reference

NAMES = {
    "encoder_weights": "encoder_attentions",
    "decoder_weights": "decoder_attentions",
    "weights": "cross_attentions",
}


@torch.inference_mode()
def weights_of(model: torch.nn.Module, source: list[int], inputs: list[int]) -> dict[str, np.ndarray]:
    outputs = model(
        input_ids=torch.tensor([source]), decoder_input_ids=torch.tensor([inputs]), output_attentions=True
    )
    return {name: torch.cat(outputs[key]).numpy() for name, key in NAMES.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("file", type=Path)
    parser.add_argument("--join", type=int, default=8, help="lines to a text")
    parser.add_argument("--texts", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(1)
    lines = options.file.read_text().splitlines()
    texts = [lines[at * options.join :][: options.join] for at in range(options.texts)]
    with Daemon([options.model]) as daemon:
        fields = {"include": list(NAMES), "guards": False, "prompt": ""}
        replies = [
            daemon.tensors("attention", text=" ".join(text), target=text[1], **fields) for text in texts
        ]
    model = Reference(options.model).model
    start = model.generation_config.decoder_start_token_id
    pairs = [(reply["source"]["ids"], [start, *reply["target"]["ids"][:-1]]) for reply, _ in replies]
    single = [weights_of(model, *pair) for pair in pairs]
    exact = [weights_of(model.double(), *pair) for pair in pairs]
    worst = {}
    for who, found in (("Searchlight", [tensors for _, tensors in replies]), ("PyTorch float32", single)):
        worst[who] = {
            name: max(
                agreement.distance(name, one[name], true[name])
                for one, true in zip(found, exact, strict=True)
            )
            for name in NAMES
        }
        print(f"{who:16}", *(f"{name} {error:.1e}" for name, error in worst[who].items()), sep="  ")
    return bool(agreement.excesses(worst["Searchlight"]))


if __name__ == "__main__":
    sys.exit(main())
