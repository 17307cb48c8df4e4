"""Train a recurrent translation model that `searchlight serve FOLDER` can host.

Each line of a file is a source sentence, a tab and its translation. Run the same command again
to go on after an interruption.
"""

import argparse
import hashlib
import io
import itertools
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

import checkpoint
import corpus
import sentencepiece
import torch
from corpus import Example
from learning import Learner, summed_loss
from network import SCORES, Network, Shape
from pairs import InputError, Pair, read_pairs

STATE_FILE = "training-state.pt"
BATCHES_PER_UPDATE = 2  # so that an update sees more than one sentence length
FREE_TO_CHANGE = ("files", "new_text", "dev", "output", "updates", "threads", "report_every", "save_every")


def positive(text: str) -> int:
    """Parse a count."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def language(text: str) -> str:
    """Parse a language code."""
    if not re.fullmatch("[a-z]{2,3}", text.strip().lower()):
        raise argparse.ArgumentTypeError("must be an ISO 639 code such as en or fr")
    return text.strip().lower()


def parse_options() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("files", type=Path, nargs="+", help="sentence pairs; name a file twice to see it twice")
    add("--output", type=Path, required=True, metavar="FOLDER")
    add("--source-lang", type=language, required=True, metavar="CODE")
    add("--target-lang", type=language, required=True, metavar="CODE")
    add("--dev", type=Path, action="append", default=[], help="held-out pairs; may be repeated")
    add("--score", choices=SCORES, default="dot", help="how the decoder scores the notes")
    add("--updates", type=positive, default=2000, help="the length of the run")
    add("--new-text", action="store_true", help="go on with other files, keeping the vocabulary")
    add("--vocab-size", type=positive, default=8000, help="pieces, for both languages together")
    add("--width", type=positive, default=256, help="of embeddings, notes and states; even")
    add("--encoder-layers", type=positive, default=2, help="bidirectional LSTM layers")
    add("--batch-tokens", type=positive, default=2500, help="target tokens in half an update")
    add("--longest", type=positive, default=100, help="leave out pairs with more tokens a side")
    add("--dropout", type=float, default=0.1, help="raise it for a small corpus")
    add("--seed", type=int, default=1, help="of every random choice")
    add("--threads", type=positive, default=torch.get_num_threads(), help="cores to use")
    add("--report-every", type=positive, default=50, metavar="UPDATES", help="print progress")
    add("--save-every", type=positive, default=500, metavar="UPDATES", help="write the folder")
    options = parser.parse_args()
    if options.width % 2:
        parser.error("--width must be even: each direction of the encoder takes half")
    if not 0 <= options.dropout < 1:
        parser.error("--dropout must be at least 0 and below 1")
    return options


def open_state(options: argparse.Namespace, pairs: list[Pair]) -> dict[str, Any]:
    """Return the saved state of this same run, or that of a new one."""
    settings = {
        f"--{name.replace('_', '-')}": value
        for name, value in vars(options).items()
        if name not in FREE_TO_CHANGE
    }
    settings["training text"] = hashlib.sha256(repr(pairs).encode()).hexdigest()
    if (options.output / STATE_FILE).exists():
        state: dict[str, Any] = torch.load(options.output / STATE_FILE, weights_only=True)
        if options.new_text:
            state["settings"]["training text"] = settings["training text"]
        if changed := [name for name in settings if settings[name] != state["settings"].get(name)]:
            raise InputError(
                f"{options.output} was begun with a different {' and '.join(changed)}; "
                "repeat that command, or choose another --output"
            )
        return state
    if (options.output / "config.json").exists():
        raise InputError(f"{options.output} already holds a model; choose another --output")
    options.output.mkdir(parents=True, exist_ok=True)
    print("learning the vocabulary", flush=True)
    vocabulary = corpus.train_vocabulary(pairs, options.vocab_size, options.seed)
    return {"settings": settings, "vocabulary": vocabulary, "update": 0}


def save(options: argparse.Namespace, state: dict[str, Any], learner: Learner) -> None:
    """Write what resuming needs, then the model."""
    state.update(learner=learner.state_dict(), adam=learner.adam.state_dict())
    content = io.BytesIO()
    torch.save(state, content)
    checkpoint.replace_file(options.output / STATE_FILE, content.getvalue())
    languages = options.source_lang, options.target_lang
    checkpoint.save(options.output, learner.network, state["vocabulary"], languages)


@torch.no_grad()
def held_out_loss(network: Network, examples: list[Example]) -> float:
    """Return the exact cross-entropy per token, without dropout."""
    network.eval()
    groups = corpus.group(examples, 1000)
    total = sum(summed_loss(network, corpus.to_batch(rows)).item() for rows in groups)
    network.train()
    return total / sum(len(target) for _, target in examples)


def build_learner(options: argparse.Namespace, state: dict[str, Any]) -> Learner:
    """Make the network and its optimisers, as they were last saved."""
    torch.manual_seed(options.seed)
    pieces = sentencepiece.SentencePieceProcessor(model_proto=state["vocabulary"])
    shape = Shape(len(pieces), options.width, options.encoder_layers, options.score)
    learner = Learner(Network(shape, options.dropout))
    if state["update"]:
        learner.load_state_dict(state["learner"])
        learner.adam.load_state_dict(state["adam"])
    return learner


def train(options: argparse.Namespace) -> None:
    """Run the updates that remain."""
    pairs = [pair for path in options.files for pair in read_pairs(path)]
    dev_pairs = {path: read_pairs(path) for path in options.dev}
    state = open_state(options, pairs)
    dev = {path: corpus.tokenize(held, state["vocabulary"]) for path, held in dev_pairs.items()}
    examples = corpus.tokenize(pairs, state["vocabulary"])
    examples = [example for example in examples if max(map(len, example)) <= options.longest]
    print(f"{len(examples):,} pairs; {len(pairs) - len(examples):,} more exceed --longest")
    if not examples:
        raise InputError(f"every pair has more than {options.longest} tokens; raise --longest")
    learner, done = build_learner(options, state), state["update"]
    groups = corpus.endless_groups(examples, options.batch_tokens, options.seed)
    groups = itertools.islice(groups, done * BATCHES_PER_UPDATE, None)
    began, losses = time.monotonic(), []
    for update in range(done + 1, options.updates + 1):
        torch.manual_seed(hash((options.seed, update)))  # a resumed run draws the same numbers
        batches = [corpus.to_batch(next(groups)) for _ in range(BATCHES_PER_UPDATE)]
        losses.append(learner.update(batches, (update - 0.5) / options.updates))
        if update % options.report_every == 0:
            left = (time.monotonic() - began) / (update - done) * (options.updates - update)
            print(
                f"update {update}/{options.updates}  loss {sum(losses) / len(losses):.3f}  "
                f"processor {time.process_time() / 60:.1f} min  left {left / 60:.0f} min",
                flush=True,
            )
            losses.clear()
        if update % options.save_every == 0 or update == options.updates:
            state["update"] = update
            save(options, state, learner)
            for path, held in dev.items():
                print(f"  loss on {path}: {held_out_loss(learner.network, held):.3f}", flush=True)
    save(options, state, learner)
    print(f"done; serve it with: searchlight serve {options.output}")


def main() -> None:
    """Train, and turn the user's faults into one line."""
    options = parse_options()
    # Batches seldom repeat a shape, so PyTorch's caches of kernels would only fill the memory.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "16")
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)  # tiny gradients would otherwise slow the processor
    try:
        train(options)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("interrupted; the same command goes on from the last save")


if __name__ == "__main__":
    main()
