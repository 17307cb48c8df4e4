"""A toy language pair, and the recipe's own answers to compare the daemon with."""

import itertools
import sys
from pathlib import Path

import sentencepiece
import torch

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "models" / "recipe"), str(ROOT / "tests" / "api")]

import checkpoint  # noqa: E402
import train as recipe  # noqa: E402
from corpus import END, START  # noqa: E402

NOUNS = {"car": "voiture", "house": "maison", "door": "porte", "table": "table", "flower": "fleur"}
COLOURS = {"red": "rouge", "green": "verte", "blue": "bleue", "black": "noire"}
VERBS = {"is here": "est ici", "is closed": "est fermée", "falls": "tombe"}


def corpus_text():
    clauses = [
        (f"the {colour} {noun} {verb}", f"la {NOUNS[noun]} {COLOURS[colour]} {VERBS[verb]}")
        for noun, colour, verb in itertools.product(NOUNS, COLOURS, VERBS)
    ]
    doubles = [(f"{a} and {c}", f"{b} et {d}") for (a, b), (c, d) in itertools.product(clauses, clauses)]
    return "".join(f"{source}.\t{target}.\n" for source, target in clauses * 4 + doubles[::7])


def train(pairs, output, *flags):
    """Runs the recipe's command in this process, which saves importing PyTorch again."""
    small = "--width 20 --vocab-size 60 --batch-tokens 300 --threads 1 --source-lang en --target-lang fr"
    before = sys.argv
    sys.argv = ["train.py", str(pairs), "--output", str(output), *small.split(), *map(str, flags)]
    try:
        recipe.main()
    finally:
        sys.argv = before


@torch.no_grad()
def greedy(folder, texts, max_tokens):
    """What PyTorch writes for each text, and the numbers behind it."""
    network = checkpoint.load(folder)
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / "spiece.model"), add_eos=True)
    for text in texts:
        source, written = torch.tensor(pieces.encode(text))[:, None], [START]
        while written[-1] != END and len(written) <= max_tokens:
            trace = network(source, torch.tensor(written)[:, None])
            written.append(int(network.logits(trace.output[-1, 0]).argmax()))
        logprobs = network.logits(trace.output[:, 0]).log_softmax(dim=-1)
        case = {
            "text": text,
            "max_tokens": max_tokens,
            "source_ids": source[:, 0].tolist(),
            "ids": written[1:],
            "logprobs": logprobs[range(len(logprobs)), written[1:]].tolist(),
        }
        if trace.weights is not None:
            notes = network.encode(source)[0][:, 0]
            projected = notes @ network.readout.weight[:, network.shape.width :].T
            case["weights"] = trace.weights[0].tolist()
            case["context"] = trace.blend[:, 0].tolist()
            case["contributions"] = (trace.weights[0] * projected.norm(dim=-1)).tolist()
            case["encoder_states"] = notes.tolist()
        yield case
