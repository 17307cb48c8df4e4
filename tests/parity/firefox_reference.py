"""The forward pass of Firefox's models in PyTorch, on Marian's own tensor names."""

import math
import sys
from dataclasses import dataclass, field
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

import marian_file
import sentencepiece
import torch
import yaml
from torch import Tensor

END, UNKNOWN = 0, 1


@dataclass
class Trace:
    """Each list has a tensor for each layer."""

    weights: list[Tensor] = field(default_factory=list)  # [batch, head, query, key]
    context: list[Tensor] = field(default_factory=list)  # [batch, head, query, head size]


class Network:
    def __init__(self, tensors: dict[str, Tensor], settings: dict) -> None:
        self.tensors, self.settings = tensors, settings
        self.width, self.heads = settings["dim-emb"], settings["transformer-heads"]

    def embedding(self, stack: str) -> Tensor:
        return self.tensors["Wemb" if self.settings["tied-embeddings-all"] else f"{stack}_Wemb"]

    def positioned(self, embedded: Tensor, first: int = 0) -> Tensor:
        half = self.width // 2
        rates = 10000 ** (-torch.arange(half, dtype=torch.float64) / (half - 1))
        angles = torch.arange(first, first + embedded.shape[1])[:, None] * rates
        return embedded * math.sqrt(self.width) + torch.cat([angles.sin(), angles.cos()], -1).to(embedded)

    def linear(self, x: Tensor, prefix: str, letter: str) -> Tensor:
        return x @ self.tensors[f"{prefix}W{letter}"] + self.tensors[f"{prefix}b{letter}"]

    def norm(self, x: Tensor, prefix: str) -> Tensor:
        scale, bias = self.tensors[f"{prefix}_ln_scale"][0], self.tensors[f"{prefix}_ln_bias"][0]
        return torch.nn.functional.layer_norm(x, (self.width,), scale, bias, 1e-6)

    def attend(self, x: Tensor, memory: Tensor, visible: Tensor, prefix: str, trace: Trace) -> Tensor:
        query, key, value = (
            self.linear(rows, prefix, letter).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for rows, letter in ((x, "q"), (memory, "k"), (memory, "v"))
        )
        scores = query @ key.mT / math.sqrt(self.width // self.heads)
        trace.weights.append(scores.masked_fill(~visible[:, None, None], -math.inf).softmax(-1))
        trace.context.append(trace.weights[-1] @ value)
        mixed = self.linear(trace.context[-1].transpose(1, 2).flatten(2), prefix, "o")
        return self.norm(x + mixed, f"{prefix}Wo")

    def feed_forward(self, x: Tensor, prefix: str) -> Tensor:
        return self.norm(x + self.linear(self.linear(x, prefix, "1").relu(), prefix, "2"), f"{prefix}ffn")

    def recur(self, x: Tensor, prefix: str, cells: dict[str, Tensor]) -> Tensor:
        gates, inputs = self.linear(x, prefix, "f").sigmoid(), x @ self.tensors[f"{prefix}W"]
        history = []
        for gate, fresh in zip(gates.unbind(1), inputs.unbind(1), strict=True):
            cells[prefix] = gate * cells.get(prefix, 0) + (1 - gate) * fresh
            history.append(cells[prefix])
        return self.norm(x + torch.stack(history, 1).relu(), f"{prefix}ffn")

    def encode(self, source: Tensor, visible: Tensor, trace: Trace) -> Tensor:
        x = self.positioned(self.embedding("encoder")[source])
        for layer in range(1, self.settings["enc-depth"] + 1):
            x = self.attend(x, x, visible, f"encoder_l{layer}_self_", trace)
            x = self.feed_forward(x, f"encoder_l{layer}_ffn_")
        return x

    def decode(
        self, x: Tensor, memory: Tensor, visible: Tensor, cells: dict[str, Tensor], trace: Trace
    ) -> Tensor:
        """Logits for the inputs `x`, which follow those that `cells` has seen."""
        for layer in range(1, self.settings["dec-depth"] + 1):
            x = self.recur(x, f"decoder_l{layer}_rnn_", cells)
            x = self.attend(x, memory, visible, f"decoder_l{layer}_context_", trace)
            x = self.feed_forward(x, f"decoder_l{layer}_ffn_")
        return x @ self.embedding("decoder").T + self.tensors["decoder_ff_logit_out_b"]

    def force(self, source: Tensor, visible: Tensor, target: Tensor) -> tuple[Tensor, Trace, Trace]:
        """The logits of every target token, then the encoder's trace and cross-attention's."""
        encoder, cross = Trace(), Trace()
        shifted = torch.nn.functional.pad(self.embedding("decoder")[target[:, :-1]], (0, 0, 1, 0))
        memory = self.encode(source, visible, encoder)
        return self.decode(self.positioned(shifted), memory, visible, {}, cross), encoder, cross

    def greedy(self, source: Tensor, visible: Tensor, most: int) -> list[list[int]]:
        memory, cells = self.encode(source, visible, Trace()), {}
        embedded, written = (
            torch.zeros(len(source), 1, self.width),
            torch.zeros(len(source), 0, dtype=torch.long),
        )
        while written.shape[1] < most and not (written == END).any(1).all():
            logits = self.decode(self.positioned(embedded, written.shape[1]), memory, visible, cells, Trace())
            logits[..., UNKNOWN] = -math.inf
            written = torch.cat([written, logits.argmax(-1)], 1)
            embedded = self.embedding("decoder")[written[:, -1:]]
        return [row[: row.index(END) + 1] if END in row else row for row in written.tolist()]


def batch_of(rows: list[list[int]]) -> tuple[Tensor, Tensor]:
    """The rows padded to one length, and which places are real."""
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True)
    return ids, torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]


def load_network(folder: Path) -> Network:
    items = marian_file.parse(marian_file.unpacked(next(folder.glob("model.*"))))
    settings = yaml.safe_load(marian_file.text_of(items.pop(marian_file.SETTINGS)))
    return Network(
        {name: torch.tensor(marian_file.values_of(name, item)) for name, item in items.items()}, settings
    )


def load_vocabulary(folder: Path, side: str) -> sentencepiece.SentencePieceProcessor:
    """`side` is "src" or "trg"."""
    path = next(folder.glob("vocab.*"), None) or next(folder.glob(f"{side}vocab.*"))
    return sentencepiece.SentencePieceProcessor(model_proto=marian_file.unpacked(path))
