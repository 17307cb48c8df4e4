"""Marian's binary file, read and written with NumPy alone."""

import gzip
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

BYTES, FLOAT32, INT8 = 0x0101, 0x0404, 0x4101
SETTINGS = "special:model.yml"
ALIGNMENT = 256


@dataclass
class Item:
    type: int
    shape: tuple[int, ...]
    data: bytes


def unpacked(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def model_and_vocabularies(folder: Path) -> list[bytes]:
    """The model file, the source's vocabulary and the target's."""
    patterns = (["model.*"], ["srcvocab.*", "vocab.*"], ["trgvocab.*", "vocab.*"])
    return [
        unpacked(next(path for pattern in choices for path in folder.glob(pattern))) for choices in patterns
    ]


def parse(content: bytes) -> dict[str, Item]:
    _, count = struct.unpack_from("<2Q", content)
    records = list(struct.iter_unpack("<4Q", content[16 : 16 + 32 * count]))
    name_at = 16 + 32 * count
    shape_at = name_at + sum(record[0] for record in records)
    gap_at = shape_at + 4 * sum(record[2] for record in records)
    data_at = gap_at + 8 + struct.unpack_from("<Q", content, gap_at)[0]
    items = {}
    for name_bytes, kind, rank, data_bytes in records:
        name = content[name_at : name_at + name_bytes - 1].decode()
        shape = struct.unpack_from(f"<{rank}i", content, shape_at)
        items[name] = Item(kind, shape, content[data_at : data_at + data_bytes])
        name_at, shape_at, data_at = name_at + name_bytes, shape_at + 4 * rank, data_at + data_bytes
    return items


def serialise(items: dict[str, Item]) -> bytes:
    header = [struct.pack("<2Q", 1, len(items))]
    for name, item in items.items():
        header.append(struct.pack("<4Q", len(name) + 1, item.type, len(item.shape), len(item.data)))
    header += [name.encode() + b"\0" for name in items]
    header += [struct.pack(f"<{len(item.shape)}i", *item.shape) for item in items.values()]
    gap = ALIGNMENT - (sum(map(len, header)) + 8) % ALIGNMENT
    return b"".join([*header, struct.pack("<Q", gap), bytes(gap), *(item.data for item in items.values())])


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % ALIGNMENT)


def float_item(values: np.ndarray) -> Item:
    return Item(FLOAT32, np.atleast_2d(values).shape, padded(values.astype("<f4").tobytes()))


def int8_item(name: str, values: np.ndarray) -> Item:
    divisor = np.float32(127 / np.abs(values).max())
    stored = np.rint(values * divisor).astype(np.int8)
    return Item(
        INT8, values.shape, padded((stored if "Wemb" in name else stored.T).tobytes() + divisor.tobytes())
    )


def text_item(text: str) -> Item:
    return Item(BYTES, (len(text.encode()) + 1,), text.encode() + b"\0")


def text_of(item: Item) -> str:
    return item.data.rstrip(b"\0").decode()


def values_of(name: str, item: Item) -> np.ndarray:
    """In float32, in the shape that the item states: [inputs, outputs] for a matrix."""
    count = int(np.prod(item.shape))
    if item.type == FLOAT32:
        return np.frombuffer(item.data, "<f4", count).reshape(item.shape).copy()
    values = np.frombuffer(item.data, np.int8, count) / np.frombuffer(item.data, "<f4", 1, count)
    return values.reshape(item.shape) if "Wemb" in name else values.reshape(item.shape[::-1]).T
