"""Trains tests/fixtures/recurrent-SCORE and records what PyTorch computes with each.

The daemon must go on reading these version 1 folders: after a change of format, add new ones.
"""

import json
import shutil
import tempfile
from pathlib import Path

import toy

TEXTS = [
    "the red car is here.",
    "the blue door is closed and the green flower falls.",
    "car",
    "the black table and the red house and the blue car and the green door is here and falls.",
]


def make(score, pairs):
    folder = toy.ROOT / "tests" / "fixtures" / f"recurrent-{score}"
    shutil.rmtree(folder, ignore_errors=True)
    toy.train(pairs, folder, "--score", score, "--updates", 500, "--dropout", 0, "--report-every", 250)
    (folder / toy.recipe.STATE_FILE).unlink()
    with (folder / "expected.jsonl").open("w") as expected:
        for case in toy.greedy(folder, TEXTS, max_tokens=40):
            rounded = json.loads(json.dumps(case), parse_float=lambda text: round(float(text), 6))
            print(json.dumps(rounded, separators=(",", ":")), file=expected)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "pairs.tsv"
        path.write_text(toy.corpus_text(), encoding="utf-8")
        for name in toy.recipe.SCORES:
            make(name, path)
