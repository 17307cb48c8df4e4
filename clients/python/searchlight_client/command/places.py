"""Which files are read and where each result goes, and writing one so that it is whole or absent."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from ..errors import SearchlightError
from .report import say


def read_input(path: Path | None) -> bytes:
    with open(path or 0, "rb", closefd=path is not None) as file:
        return file.read()


def files_in(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files, node_modules and links to folders."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "node_modules":
            continue
        if path.is_dir() and not path.is_symlink():
            yield from files_in(path)
        elif path.is_file():
            yield path
        else:
            say(f"{path}: passed over, since it is a link to a folder or no regular file")


def refuse_to_overwrite(inputs: Iterable[os.stat_result], outputs: Iterable[Path | None]) -> None:
    """None is standard output."""
    protected = {(found.st_dev, found.st_ino) for found in inputs if stat.S_ISREG(found.st_mode)}
    for path in outputs:
        if path is None or path.exists():
            found = os.stat(path or 1)
            if (found.st_dev, found.st_ino) in protected:
                raise SearchlightError(
                    f"{path or 'the output'} is the same file as an input; choose another -o"
                )


def write_whole(path: Path | None, content: BinaryIO) -> None:
    if path is None or (path.exists() and not path.is_file()):  # a pipe or a device
        with open(path or 1, "wb", closefd=path is not None) as stream:
            shutil.copyfileobj(content, stream)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".searchlight-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
