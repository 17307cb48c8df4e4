"""The traces or explanations of many texts."""

from collections import defaultdict
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .errors import Problem, read_problem
from .explanations import Explanation
from .tensor_files import TensorReply, read_tensors, write_tensors
from .traces import Attention
from .views import Array, Json

R = TypeVar("R", bound=TensorReply)


class Padded(NamedTuple):
    """`mask` has the shape of `values`, and is true where they are real."""

    values: Array
    mask: NDArray[np.bool_]


class Corpus(list[R | Problem]):
    """A list with a result for each text, in order, and a Problem in the place of a text that failed."""

    def __repr__(self) -> str:
        return f"<Corpus of {len(self)} texts, {len(self.problems)} failed>"

    @property
    def problems(self) -> dict[int, Problem]:
        return {index: item for index, item in enumerate(self) if isinstance(item, Problem)}

    @property
    def source_mask(self) -> NDArray[np.bool_]:
        """[text, source token]"""
        return _mask_of([0 if isinstance(item, Problem) else len(item.source.ids) for item in self])

    @property
    def target_mask(self) -> NDArray[np.bool_]:
        """[text, step]"""
        return _mask_of([0 if isinstance(item, Problem) else len(item.target.ids) for item in self])

    def padded(self, name: str, fill: float = 0.0) -> Padded:
        """The arrays of that name as one, [text, ...]. A text that failed or was copied is all `fill`."""
        arrays = {
            index: getattr(item, name)
            for index, item in enumerate(self)
            if not isinstance(item, Problem) and item.finish != "copied"
        }
        if not arrays:
            raise ValueError(f"the model ran on none of the {len(self)} texts, so there is no `{name}`")
        shapes = np.array([array.shape for array in arrays.values()])
        largest = shapes.max(axis=0)
        values = np.full((len(self), *largest), fill, np.float32)
        # The mask is stored only along the axes that vary, and not again for each layer and head.
        mask = np.zeros((len(self), *np.where(shapes.min(axis=0) < largest, largest, 1)), np.bool_)
        for index, array in arrays.items():
            real: tuple[int | slice, ...] = (index, *(slice(size) for size in array.shape))
            values[real], mask[real] = array, True
        return Padded(values, np.broadcast_to(mask, values.shape))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes one safetensors file, in the form of the daemon's reply for an array of texts."""
        replies: list[Json] = []
        arrays: dict[str, Array] = {}
        for index, item in enumerate(self):
            if isinstance(item, Problem):
                replies.append({"error": {"status": item.status, "detail": item.detail}})
            else:
                replies.append(item.json)
                arrays |= {f"{index}.{name}": array for name, array in item.arrays.items()}
        write_tensors(path, replies, arrays)

    @staticmethod
    def load(path: str | PathLike[str]) -> "Corpus[Any]":
        return Corpus(read_items(Path(path).read_bytes()))


def read_items(content: bytes) -> list[Any]:
    """Reads the tensor reply for an array of texts."""
    replies, arrays = read_tensors(content)
    if not isinstance(replies, list):
        raise ValueError("it holds the reply for one text; Attention.load or Explanation.load reads that")
    of_item: defaultdict[int, dict[str, Array]] = defaultdict(dict)
    for key, array in arrays.items():
        number, _, name = key.partition(".")
        of_item[int(number)][name] = array
    return [
        read_problem(reply["error"])
        if "error" in reply
        else (Attention if "steps" in reply else Explanation)(reply, of_item[index])
        for index, reply in enumerate(replies)
    ]


def _mask_of(lengths: list[int]) -> NDArray[np.bool_]:
    return np.arange(max(lengths, default=0)) < np.array(lengths)[:, np.newaxis]
