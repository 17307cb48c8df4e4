"""BLEU of one of Firefox's models: with the defaults, bare, and in fxtranslate, an independent engine.

    pip install fxtranslate==0.5.0 sacrebleu
    python tests/quality/firefox_bleu.py FOLDER source.txt reference.txt

Exits with 1 if the defaults are more than 0.3 below fxtranslate, or more than 0.1 below the bare model.
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

import fxtranslate
import sacrebleu
from daemon import Daemon
from marian_file import model_and_vocabularies

ALLOWED_LOSS = {"bare": 0.1, "fxtranslate": 0.3}


def independent(folder, lines):
    translator = fxtranslate.Translator(*model_and_vocabularies(folder))
    return [translator.translate(line) for line in lines]


def served(daemon, lines, **fields):
    batches = (lines[at : at + 128] for at in range(0, len(lines), 128))
    return [
        reply["translation"] for batch in batches for reply in daemon.post("translate", text=batch, **fields)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("folder", "source", "reference"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    lines, references = (
        path.read_text(encoding="utf-8-sig").splitlines() for path in (options.source, options.reference)
    )
    with Daemon([options.folder]) as daemon:
        outputs = {"defaults": served(daemon, lines), "bare": served(daemon, lines, guards=False)}
        outputs["bare, lines whole"] = served(daemon, lines, guards=False, split="none")
    outputs["fxtranslate"] = independent(options.folder, lines)
    scores = {name: sacrebleu.corpus_bleu(output, [references]).score for name, output in outputs.items()}
    for name, output in outputs.items():
        same = sum(map(str.__eq__, output, outputs["defaults"]))
        print(f"{name:18} BLEU {scores[name]:.2f}, {same} of {len(lines)} lines as with the defaults")
    return 0 if all(scores["defaults"] >= scores[name] - loss for name, loss in ALLOWED_LOSS.items()) else 1


if __name__ == "__main__":
    sys.exit(main())
