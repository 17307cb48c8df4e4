"""The recurrent encoder, attention and decoder. docs/recurrent.md gives the equations.

Tensors are [time, batch, width]. The sources of a batch all have one length, so nothing is masked.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

SCORES = ("dot", "additive", "none")


@dataclass(frozen=True)
class Shape:
    """The fields of config.json that fix the tensors."""

    vocab_size: int
    width: int
    encoder_layers: int
    score: str


class Trace(NamedTuple):
    """What the decoder computed at every step."""

    output: Tensor  # [target, batch, width]
    blend: Tensor  # [target, batch, width]
    weights: Tensor | None  # [batch, target, source]; None without attention


class Network(nn.Module):
    """A bidirectional LSTM encoder, and a decoder of two LSTMs with attention between them."""

    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        width = shape.width
        self.shape = shape
        self.dropout = dropout
        self.embedding = nn.Embedding(shape.vocab_size, width)  # also the output matrix
        self.encoder = nn.ModuleList(
            nn.LSTM(width, width // 2, bidirectional=True) for _ in range(shape.encoder_layers)
        )
        self.query_lstm = nn.LSTM(width, width)
        self.writer_lstm = nn.LSTM(2 * width, width)
        self.readout = nn.Linear(2 * width, width)
        self.norm = nn.LayerNorm(width)
        self.output_bias = nn.Parameter(torch.zeros(shape.vocab_size))
        if shape.score == "additive":
            self.query_projection = nn.Linear(width, width, bias=False)
            self.key_projection = nn.Linear(width, width)
            self.score_vector = nn.Parameter(torch.randn(width) / width**0.5)
        nn.init.normal_(self.embedding.weight, std=0.3)
        nn.init.constant_(self.norm.weight, 0.2)  # so that the first logits are near 1 in size

    def drop(self, values: Tensor) -> Tensor:
        """Dropout with one mask for all steps, which needs far fewer random numbers."""
        return values * nn.functional.dropout(torch.ones_like(values[0]), self.dropout, self.training)

    def encode(self, source: Tensor) -> tuple[Tensor, Tensor]:
        """Return one note for each source token, and a summary of the whole sentence."""
        notes = self.drop(self.embedding(source))
        for layer in self.encoder:
            states, (last, _) = layer(notes)
            notes = notes + states  # a note keeps its own word, which makes attention sharper
        return notes, torch.cat(tuple(last), dim=-1).float()

    def attend(self, queries: Tensor, notes: Tensor) -> tuple[Tensor, Tensor]:
        """Score every note against every query, softmax, and blend."""
        queries, notes = queries.transpose(0, 1).float(), notes.transpose(0, 1)
        if self.shape.score == "dot":
            scores = queries @ notes.mT
        else:
            pairs = self.query_projection(queries)[:, :, None] + self.key_projection(notes)[:, None]
            scores = pairs.tanh() @ self.score_vector
        weights = scores.softmax(dim=-1)
        return (weights @ notes).transpose(0, 1), weights

    def forward(self, source: Tensor, written: Tensor) -> Trace:
        """Run every step at once. `written` is the start token, then the target so far."""
        notes, summary = self.encode(source)
        start = (summary[None], torch.zeros_like(summary[None]))
        queries, _ = self.query_lstm(self.drop(self.embedding(written)), start)
        if self.shape.score == "none":
            blend, weights = summary.expand_as(queries), None
        else:
            with torch.autocast("cpu", enabled=False):  # bfloat16 is too coarse for scores
                blend, weights = self.attend(queries, notes)
        handed = blend.to(queries.dtype)
        states, _ = self.writer_lstm(self.drop(torch.cat((queries, handed), dim=-1)))
        output = self.readout(self.drop(torch.cat((states, handed), dim=-1)))
        return Trace(self.norm(output.float()), blend, weights)

    def logits(self, output: Tensor) -> Tensor:
        """Score every token of the vocabulary."""
        return nn.functional.linear(output, self.embedding.weight, self.output_bias)
