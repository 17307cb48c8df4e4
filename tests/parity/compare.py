"""Compares the daemon, guards off, with transformers on any checkpoint. Exits with 1 if they disagree.

    python tests/parity/compare.py google-t5/t5-small sentences.txt --direction en:fr

The daemon is build/searchlight, or the program that SEARCHLIGHT_BINARY names.
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

import texts
import torch
import transformers
from comparison import SEARCHES, Comparison, Tally
from daemon import Daemon
from reference import Reference

SEARCH_NAMES = dict(zip(("greedy", "beam4", "own"), SEARCHES, strict=True))
MOST_NUMBERS = 250_000_000  # every tensor of a large model, for an article
ENGLISH_TO_FRENCH = [("en", "fr"), ("eng_Latn", "fra_Latn"), ("en_XX", "fr_XX")]


def direction(text):
    source, colon, target = text.partition(":")
    if not (source and colon and target):
        raise argparse.ArgumentTypeError("write it as SOURCE:TARGET, such as en:fr")
    return source, target


def parse_arguments(arguments):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("model", metavar="MODEL", help="a folder, a hub name or NAME@REVISION")
    add(
        "file", metavar="FILE", type=Path, nargs="?", help="UTF-8, one text a line (default: a few sentences)"
    )
    add(
        "--direction",
        type=direction,
        action="append",
        help="SOURCE:TARGET in the model's own codes; repeatable",
    )
    add("--lines", type=int, default=200, help="texts to search (default: the first 200)")
    add("--join", type=int, default=1, help="lines to a text, to make articles for a summariser")
    add("--search", choices=SEARCH_NAMES, action="append", help="repeatable (default: greedy and beam4)")
    add(
        "--constrained",
        type=int,
        default=8,
        help="texts that also get a target, a prefix and n_best (default: 8)",
    )
    add("--max-tokens", type=int, help="default: the model's own, else 200")
    add(
        "--random",
        type=int,
        default=2000,
        help="random texts to tokenise besides all of FILE (default: 2000)",
    )
    add("--threads", type=int, default=1, help="for each of the two (default: 1)")
    return parser.parse_args(arguments)


def default_direction(daemon, reference):
    tokenizer = reference.tokenizer
    if hasattr(tokenizer, "set_src_lang_special_tokens"):
        known = {token.strip("_") for token in tokenizer.get_vocab()} | set(
            getattr(tokenizer, "lang_code_to_id", ())
        )
        return next(pair for pair in reversed(ENGLISH_TO_FRENCH) if pair[1] in known)
    if codes := [token for token in getattr(tokenizer, "encoder", ()) if token[:2] + token[-2:] == ">><<"]:
        return None, codes[0][2:-2]
    offered = daemon.client.get("/v1/models").json()["models"][0]["directions"]
    return (offered[0]["source"], offered[0]["target"]) if offered and reference.is_t5 else (None, None)


def read_lines(path):
    lines = path.read_text(encoding="utf-8-sig").split("\n") if path else texts.SENTENCES
    return [line for line in lines if line.strip()] or sys.exit(f"{path} holds no text")


def compare(daemon, options, lines):
    reference, tally = Reference(options.model), Tally()
    chosen = [" ".join(lines[at : at + options.join]) for at in range(0, len(lines), options.join)][
        : options.lines
    ]
    searches = {
        SEARCH_NAMES[name]: SEARCHES[SEARCH_NAMES[name]] for name in options.search or ("greedy", "beam4")
    }
    for number, pair in enumerate(options.direction or [default_direction(daemon, reference)]):
        comparison = Comparison(daemon, reference, pair, tally, options.max_tokens, json_every=50)
        if number == 0:
            comparison.tokens(lines + texts.random_texts(options.random, seed=0))
        if chosen:
            comparison.searches(chosen, searches)
        if chosen[: options.constrained]:
            comparison.constrained(chosen[: options.constrained])
    return tally


def main(arguments=None):
    options = parse_arguments(arguments)
    lines = read_lines(options.file)
    torch.set_num_threads(options.threads)
    transformers.logging.set_verbosity_error()
    with Daemon([options.model], "--threads", options.threads, "--max-reply-numbers", MOST_NUMBERS) as daemon:
        tally = compare(daemon, options, lines)
    print(tally)
    return 1 if tally.problems() else 0


if __name__ == "__main__":
    sys.exit(main())
