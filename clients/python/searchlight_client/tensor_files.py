"""Replies that come and are saved as safetensors files: arrays, with the rest as JSON beside them."""

import json
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import safetensors.numpy

from .results import Notice, Reply, Side, Target
from .views import Array, Field, Json, each, optional


def read_tensors(content: bytes) -> tuple[Any, dict[str, Array]]:
    try:
        arrays = safetensors.numpy.load(content)
        # The library gives metadata only for a path.
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        return json.loads(header["__metadata__"]["reply"]), arrays
    except safetensors.SafetensorError as fault:
        raise ValueError(f"it is not a whole safetensors file: {fault}") from None
    except KeyError:
        raise ValueError("the safetensors file holds no reply of Searchlight's") from None


def write_tensors(path: str | PathLike[str], reply: Json | list[Json], arrays: dict[str, Array]) -> None:
    packed = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    Path(path).write_bytes(safetensors.numpy.save(packed, {"reply": json.dumps(reply)}))


class TensorReply(Reply):
    """One run of the model. `arrays` holds every array by its name, and `json` all the rest."""

    _mark: ClassVar[str]  # a field that only this kind of reply has
    source = Field(Side)
    target = Field(Target)
    score = Field(float)
    finish = Field(str)
    warnings = Field(each(Notice))
    sample: Field[Json | None] = Field(optional(dict))
    seed = Field(optional(int))

    def __init__(self, json: Json, arrays: dict[str, Array]) -> None:
        if not isinstance(json, dict):
            raise ValueError("it holds the replies for many texts; Corpus.load reads those")
        if self._mark not in json:
            raise ValueError(f"the reply has no `{self._mark}`, so it is no {type(self).__name__}")
        super().__init__(json)
        self.arrays = arrays

    @classmethod
    def from_safetensors(cls, content: bytes) -> Self:
        """Reads the daemon's tensor reply, as `curl -H 'Accept: application/x-safetensors'` saves it."""
        return cls(*read_tensors(content))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return cls.from_safetensors(Path(path).read_bytes())

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a safetensors file, in the form of the daemon's own."""
        write_tensors(path, self.json, self.arrays)

    def _find(self, name: str) -> Any:
        return self.arrays.get(name, self.json.get(name))

    def _why_absent(self, advice: str) -> str:
        if self.finish == "copied":
            return "there was nothing to translate, so the model did not run; guards=False runs it"
        return advice
