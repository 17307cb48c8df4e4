"""One sequence, step by step, with the arrays of its attention."""

import importlib
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from .drawing import Drawable, Panel, Picture, draw
from .options import AttentionKind
from .results import Reply, Side
from .tensor_files import TensorReply
from .views import Array, Field, Json, View, as_array, as_scores, each

_INCLUDE = 'add "{name}" to `include`'
_ENDS_SCRIPT = re.compile(r"<(?=/script|!--)", re.IGNORECASE)


class Candidate(View):
    _shown = "token logprob"
    token = Field(str)
    id = Field(int)
    logprob = Field(float)


class LensReading(Candidate):
    """The likeliest token by one layer's output, and what that layer gives the token that was written."""

    written_logprob = Field(float)


class _StepArrays(View):
    """In a Step these are [layer, head, ...]; in an Attention, [layer, head, step, ...]."""

    scores = Field(as_scores, _INCLUDE)  # source
    weights = Field(as_array, _INCLUDE)  # source
    entropy = Field(as_array, _INCLUDE)
    query = Field(as_array, _INCLUDE)  # head_size
    context = Field(as_array, _INCLUDE)  # head_size
    contributions = Field(as_array, _INCLUDE)  # source
    decoder_weights = Field(as_array, _INCLUDE)  # step
    decoder_position_bias = Field(as_array, _INCLUDE)  # step
    decoder_hidden = Field(as_array, _INCLUDE)  # width; it has layers + 1 rows, and no heads


_STEP_ARRAYS = [name for name, field in vars(_StepArrays).items() if isinstance(field, Field)]
_OVER_STEPS = ("decoder_weights", "decoder_position_bias")


class Step(Candidate, _StepArrays):
    """The decoder reads `input` and writes `token`."""

    _shown = "step input token logprob"
    step = Field(int)
    input = Field(str)
    candidates = Field(each(Candidate), _INCLUDE)
    lens = Field(each(LensReading), _INCLUDE)


class Start(Reply):
    """What is known once the source is encoded: the first event of a stream."""

    _shown = "source"
    source = Field(Side)
    layers = Field(each(int))
    heads = Field(each(int))
    keys = Field(as_array, _INCLUDE)  # [layer, head, source, head_size], as are the next four
    values = Field(as_array, _INCLUDE)
    encoder_queries = Field(as_array, _INCLUDE)
    encoder_keys = Field(as_array, _INCLUDE)
    encoder_values = Field(as_array, _INCLUDE)
    encoder_weights = Field(as_array, _INCLUDE)  # [layer, head, source, source]
    encoder_states = Field(as_array, _INCLUDE)  # [source, width]
    encoder_hidden = Field(as_array, _INCLUDE)  # [layer + 1, source, width]
    encoder_position_bias = Field(as_array, _INCLUDE)  # [layer, head, source, source]


class Attention(TensorReply, Start, _StepArrays, Drawable):
    """A whole sequence. `arrays` holds every array by its `include` name, and `json` all the rest."""

    _shown = "source target layers heads"
    _mark = "steps"

    @cached_property
    def steps(self) -> list[Step]:
        return [Step(step | self._arrays_of_step(t)) for t, step in enumerate(self.json["steps"])]

    @classmethod
    def _from_events(cls, start: Json, steps: list[Json], done: Json) -> Self:
        whole = [name for name in start if name in ("keys", "values") or name.startswith("encoder_")]
        arrays = {name: as_array(start[name]) for name in whole}
        for name in _STEP_ARRAYS:
            if steps and name in steps[0]:
                arrays[name] = _stack([getattr(Step(step), name) for step in steps], _step_axis(name))
        return cls(_without(start, arrays) | done | {"steps": [_without(s, arrays) for s in steps]}, arrays)

    def _arrays_of_step(self, t: int) -> dict[str, Array]:
        names = filter(self.arrays.__contains__, _STEP_ARRAYS)
        found = {name: np.moveaxis(self.arrays[name], _step_axis(name), 0)[t] for name in names}
        return {name: array[..., : t + 1] if name in _OVER_STEPS else array for name, array in found.items()}

    def _repr_svg_(self) -> str | None:
        return super()._repr_svg_() if "weights" in self.arrays else None

    def draw(
        self,
        layers: Sequence[int] | None = None,
        heads: Sequence[int] | None = None,
        attention: AttentionKind = "cross",
    ) -> Picture:
        """A heat map for each head. `layers` and `heads` are the model's numbers, among those reported;
        -1 is the last of those."""
        inputs, source = [step.input for step in self.steps], self.source.tokens
        name, rows, columns = {
            "cross": ("weights", self.target.tokens, source),
            "encoder": ("encoder_weights", source, source),
            "decoder": ("decoder_weights", inputs, inputs),
        }[attention]
        weights = getattr(self, name)
        down, across = _positions("layer", layers, self.layers), _positions("head", heads, self.heads)
        panels = (
            Panel(f"layer {self.layers[i]}, head {self.heads[j]}", rows, columns, weights[i, j])
            for i in down
            for j in across
        )
        return draw(panels, len(down) * len(across), len(across), more="choose with draw(layers, heads)")

    def to_bertviz(self) -> dict[str, Any]:
        """The keyword arguments of BertViz's `head_view` and `model_view`, which take PyTorch tensors.

        Each kind of attention that was included is given. As in BertViz's own examples, a decoder row is
        labelled with the token that the step reads, not the one that it writes.
        """
        torch = importlib.import_module("torch")  # optional, and kept out of the type checker's way
        kinds = {"cross": "weights", "encoder": "encoder_weights", "decoder": "decoder_weights"}
        arguments: dict[str, Any] = {
            f"{kind}_attention": [torch.tensor(layer[np.newaxis]) for layer in self.arrays[name]]
            for kind, name in kinds.items()
            if name in self.arrays
        }
        if not arguments:
            reason = self._why_absent("ask with include=ALL_WEIGHTS")
            raise ValueError(f"the reply has no attention weights: {reason}")
        return arguments | {
            "encoder_tokens": [_inert(token) for token in self.source.tokens],
            "decoder_tokens": [_inert(step.input) for step in self.steps],
        }


def _inert(token: str) -> str:
    """BertViz pastes tokens into a <script> as they are. An invisible joiner keeps them from ending it."""
    return _ENDS_SCRIPT.sub("<\u2060", token)


def _without(fields: Json, arrays: dict[str, Array]) -> Json:
    return {name: value for name, value in fields.items() if name not in arrays}


def _step_axis(name: str) -> int:
    return 1 if name == "decoder_hidden" else 2


def _stack(steps: list[Array], axis: int) -> Array:
    """Joins the arrays of steps along a new axis, padding self-attention's rows with zeros."""
    last = steps[-1].shape
    padded = [np.pad(step, [(0, n - m) for n, m in zip(last, step.shape, strict=True)]) for step in steps]
    return np.stack(padded, axis=axis)


def _positions(what: str, wanted: Sequence[int] | None, reported: list[int]) -> list[int]:
    from_end = dict(enumerate(sorted(reported), -len(reported)))
    numbers = reported if wanted is None else [from_end.get(number, number) for number in wanted]
    for number in numbers:
        if number not in reported:
            raise ValueError(f"{what} {number} is not among those reported: {reported}")
    return [reported.index(number) for number in numbers]
