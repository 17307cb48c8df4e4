"""Published checkpoints, through the command that anyone can run. docs/agreement.md has the long runs."""

import compare
import pytest
from daemon import run


def pulled(model):
    result = run("pull", model)
    if result.returncode != 0:
        pytest.skip(f"{model} cannot be had: {result.stderr.strip()}")
    return model


@pytest.mark.parametrize(
    ("model", "flags"),
    [
        ("google-t5/t5-small", "--direction en:fr --direction en:de --constrained 2"),
        ("google/flan-t5-small", "--lines 3 --constrained 0 --max-tokens 30"),
    ],
)
def test_sentences(model, flags):
    assert compare.main([pulled(model), *flags.split()]) == 0
