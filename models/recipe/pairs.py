"""Tab-separated files of sentence pairs."""

from pathlib import Path

Pair = tuple[str, str]


class InputError(Exception):
    """A fault in the user's files or options."""


def read_pairs(path: Path) -> list[Pair]:
    """Read the first two columns of every line that is not blank."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}); save it so") from error
    rows = {n: line.rstrip().split("\t") for n, line in enumerate(lines, 1) if line.strip()}
    if not rows:
        raise InputError(f"{path} holds no sentence pairs")
    first = min(rows)
    for number, row in rows.items():
        if len(row) < 2 or not row[0].strip() or not row[1].strip():
            raise InputError(f"{path}, line {number}: expected a source, a tab and a target")
        if len(row) != len(rows[first]):
            raise InputError(
                f"{path}, line {number}: {len(row)} columns, but line {first} has "
                f"{len(rows[first])}; is there a tab inside a sentence?"
            )
    return [(row[0].strip(), row[1].strip()) for row in rows.values()]
