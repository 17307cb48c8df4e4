"""ALTI+ and attention rollout in plain NumPy, as their papers give them.

Ferrando, Gállego, Alastruey, Escolano and Costa-jussà (2022), "Towards Opening the Black Box of Neural
Machine Translation"; Abnar and Zuidema (2020), "Quantifying Attention Flow in Transformers".
"""

from dataclasses import dataclass

import numpy as np


@dataclass
class Norm:
    gain: np.ndarray
    bias: np.ndarray
    epsilon: float


@dataclass
class Block:
    """An attention with its residual connection, and with the layer norm if that comes after it."""

    terms: np.ndarray  # [output][input][width]: what each input adds
    residual: np.ndarray  # [output][width]
    bias: np.ndarray | float
    norm: Norm | None
    weights: np.ndarray | None = None  # [head][output][input]


def attention_block(weights, values, projection, residual, bias, norm) -> Block:
    """`values` is [input][heads * size], and `projection` is [width][heads * size]."""
    values, projection = (each.reshape(len(each), len(weights), -1) for each in (values, projection))
    by_head = np.einsum("jhe,dhe->hjd", values, projection, optimize=True)
    return Block(np.einsum("hij,hjd->ijd", weights, by_head), residual, bias, norm, weights)


def recurrent_block(gates, inputs, residual, norm) -> Block:
    """A unit whose cell is gate * cell + (1 - gate) * input, and whose output is the cell's positive part."""
    terms = np.zeros((len(gates), *gates.shape))
    for step in range(len(gates)):
        for earlier in range(step + 1):
            terms[step, earlier] = (
                gates[earlier + 1 : step + 1].prod(0) * (1 - gates[earlier]) * inputs[earlier]
            )
    return Block(terms * (terms.sum(1, keepdims=True) > 0), residual, 0.0, norm)


def contributions(block: Block, cross: bool = False) -> np.ndarray:
    """[output][input]. In cross-attention the residual is one more input."""
    if cross:
        terms = np.concatenate([block.terms, block.residual[:, None]], 1)
    else:
        terms = block.terms + np.eye(len(block.terms))[:, :, None] * block.residual[:, None]
    output = terms.sum(1) + block.bias
    if block.norm:
        deviation = np.sqrt(output.var(-1, keepdims=True) + block.norm.epsilon)
        terms = (terms - terms.mean(-1, keepdims=True)) / deviation[:, None] * block.norm.gain
        output = (output - output.mean(-1, keepdims=True)) / deviation * block.norm.gain + block.norm.bias
    distances = np.abs(output[:, None] - terms).sum(-1)
    closeness = np.maximum(np.abs(output).sum(-1, keepdims=True) - distances, 0)
    return closeness / closeness.sum(-1, keepdims=True)


def alti(encoder: list[Block], decoder: list[Block], cross: list[Block]) -> tuple[np.ndarray, np.ndarray]:
    """The source's and the prefix's contributions to each of the decoder's last states."""
    steps, length = cross[0].terms.shape[:2]
    encoded = np.eye(length)
    for block in encoder:
        encoded = contributions(block) @ encoded
    source, prefix = np.zeros((steps, length)), np.eye(steps)
    for own, across in zip(decoder, cross, strict=True):
        shares = contributions(across, cross=True)
        kept = shares[:, -1:] * contributions(own)
        source, prefix = shares[:, :-1] @ encoded + kept @ source, kept @ prefix
    return source, prefix


def rollout(encoder: list[Block], cross: list[Block]) -> np.ndarray:
    carried = np.eye(len(encoder[0].terms))
    for block in encoder:
        carried = (block.weights.mean(0) + np.eye(len(carried))) / 2 @ carried
    return np.mean([block.weights for block in cross], (0, 1)) @ carried
