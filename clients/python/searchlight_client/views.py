"""Typed attributes over a reply's JSON. Each is converted only when it is first read."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Json: TypeAlias = dict[str, Any]
Array: TypeAlias = NDArray[np.float32]
Span: TypeAlias = tuple[int, int]


class View:
    """One object of a reply. `json` is that object as the daemon sent it."""

    _shown: ClassVar[str] = ""  # the attributes that repr() gives

    def __init__(self, json: Json) -> None:
        self.json = json

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._shown.split())
        return f"{type(self).__name__}({fields})"

    def _find(self, name: str) -> Any:
        return self.json.get(name)

    def _why_absent(self, advice: str) -> str:
        return advice


class Field(Generic[T]):
    """An attribute read from the field of the same name. `absent` says how to ask for one that is missing."""

    def __init__(self, convert: Callable[[Any], T], absent: str | None = None) -> None:
        self._convert, self._absent = convert, absent

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, view: None, owner: type) -> Self: ...
    @overload
    def __get__(self, view: View, owner: type) -> T: ...
    def __get__(self, view: View | None, owner: type) -> Self | T:
        if view is None:
            return self
        found = view._find(self._name)
        if found is None and self._absent:
            reason = view._why_absent(self._absent.format(name=self._name))
            raise AttributeError(f"the reply has no `{self._name}`: {reason}")
        value = vars(view)[self._name] = self._convert(found)
        return value


def each(convert: Callable[[Any], T]) -> Callable[[Any], list[T]]:
    return lambda items: [convert(item) for item in items]


def each_if_any(convert: Callable[[Any], T]) -> Callable[[Any], list[T]]:
    """For a list that the daemon leaves out when it is empty."""
    return lambda items: each(convert)(items or [])


def optional(convert: Callable[[Any], T]) -> Callable[[Any], T | None]:
    return lambda value: None if value is None else convert(value)


def as_span(pair: Any) -> Span:
    return pair[0], pair[1]


def as_array(numbers: Any) -> Array:
    return np.asarray(numbers, dtype=np.float32)


def as_scores(numbers: Any) -> Array:
    """JSON has no infinity, so a masked score comes as null, which NumPy reads as NaN."""
    scores = as_array(numbers)
    scores[np.isnan(scores)] = -np.inf
    return scores
