"""Toy checkpoints for the comparison with transformers. They are kept on disk between runs."""

import hashlib
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

import pytest
import torch
import toys
import transformers
from reference import CACHE

STEPS = 120  # half taught: its searches end, but it hesitates, so beams differ
RECIPE = [Path(__file__).with_name(name) for name in ("toys.py", "toy_text.py", "reference.py")]

torch.set_num_threads(1)
transformers.logging.set_verbosity_error()


@pytest.fixture(scope="session")
def checkpoint():
    """A family's name -> its folder, which must not be changed."""
    versions = f"{STEPS} {torch.__version__} {transformers.__version__}".encode()
    home = CACHE / "toys" / hashlib.sha256(versions + b"".join(map(Path.read_bytes, RECIPE))).hexdigest()[:16]
    home.mkdir(parents=True, exist_ok=True)

    def get(name):
        if not (home / name).exists():
            with tempfile.TemporaryDirectory(dir=home) as scratch:
                toys.build(toys.FAMILIES[name], Path(scratch) / name, STEPS)
                (Path(scratch) / name).rename(home / name)
        return home / name

    return get


@pytest.fixture
def copy(checkpoint, tmp_path):
    """A family's name -> a copy of its folder, to change at will."""
    return lambda name: Path(shutil.copytree(checkpoint(name), tmp_path / name))
