"""Writes one small state dict in every file form, with PyTorch and safetensors themselves.

The files seed the fuzzers, and tests/unit/test_checkpoint.c reads them. Whatever its layout, element i
of each float tensor, in row-major order, is i / 2 - 3. It also writes the smallest model of Firefox's.
"""

import gzip
import math
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "parity"))

import firefox_toys
import sentencepiece
import torch
from safetensors.torch import save_file

SEEDS = Path(__file__).parent / "seeds"


def counting(*shape: int) -> torch.Tensor:
    return (torch.arange(math.prod(shape)) / 2 - 3).reshape(shape)


def state_dict() -> dict[str, torch.Tensor]:
    state: dict[str, torch.Tensor] = torch.nn.Identity().state_dict()  # for its _metadata
    plain = counting(4, 6)
    state.update(
        plain=plain,
        tied=plain,
        half=counting(5, 4).half(),
        brain=counting(3, 7).bfloat16(),
        transposed=torch.zeros(7, 5).T.copy_(counting(5, 7)),
        window=torch.zeros(6, 9, dtype=torch.float16)[1:5, 2:7].copy_(counting(4, 5)),
        every_other=torch.zeros(40)[::2].copy_(counting(20)),
        parameter=torch.nn.Parameter(counting(2, 2, 2)),
        integers=torch.arange(5),
    )
    return state


def write_firefox() -> None:
    folder, fixture = SEEDS / "firefox", firefox_toys.FIXTURES / "smallest-firefox"
    folder.mkdir(exist_ok=True)
    with (fixture / "vocab.enfr.spm").open("wb") as out:
        options = {"eos_id": 0, "unk_id": 1, "bos_id": -1, "normalization_rule_name": "identity"}
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(["a b c d e"]), model_writer=out, vocab_size=8, minloglevel=2, **options
        )
    torch.manual_seed(0)
    network = firefox_toys.random_network(firefox_toys.Size(4, 4, 1, 1, 2), [8, 8], False)
    for name, quantised in (("int8.bin", True), ("float32.bin", False)):
        firefox_toys.write_model(folder / name, network, quantised)
    for path in (folder / "int8.bin.gz", fixture / "model.enfr.intgemm.alphas.bin.gz"):
        path.write_bytes(gzip.compress((folder / "int8.bin").read_bytes(), mtime=0))


def main() -> None:
    write_firefox()
    state = state_dict()
    for form in ("pickle", "safetensors"):
        (SEEDS / form).mkdir(parents=True, exist_ok=True)
    torch.save(state, SEEDS / "pickle" / "zip.bin")
    torch.save(state, SEEDS / "pickle" / "protocol4.bin", pickle_protocol=4)
    torch.save(state, SEEDS / "pickle" / "legacy.bin", _use_new_zipfile_serialization=False)
    dense = {name: tensor.detach().contiguous().clone() for name, tensor in state.items()}
    save_file(dense, SEEDS / "safetensors" / "all.safetensors", {"format": "pt"})


if __name__ == "__main__":
    main()
