"""A request, and how to read its reply. Nothing here waits."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from .views import Json

T = TypeVar("T")
EventReader: TypeAlias = Callable[[str, Json], T]
SAFETENSORS = "application/x-safetensors"


@dataclass(frozen=True)
class Call(Generic[T]):
    path: str
    fields: Json | None  # None: a GET
    read: Callable[[bytes], T]
    accept: str = "application/json"


@dataclass(frozen=True)
class Stream(Generic[T]):
    path: str
    fields: Json
    read: EventReader[T]


def from_json(read: Callable[[Any], T]) -> Callable[[bytes], T]:
    return lambda content: read(json.loads(content))
