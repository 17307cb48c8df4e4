"""The command line."""

import argparse
from pathlib import Path
from typing import Any

from ..client import RETRY_FOR

_REQUEST_FIELDS = (
    "model",
    "source_lang",
    "target_lang",
    "prompt",
    "guards",
    "matrix",
    "decimals",
    "keep",
    "split",
    "beam_size",
    "max_tokens",
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="searchlight-client",
        description="Translates or aligns a file through a Searchlight daemon, line for line.",
        epilog="The exit status is 1 if some lines failed, and 2 if the run could not start or finish.",
    )
    tasks = parser.add_subparsers(dest="task", required=True)
    translate = tasks.add_parser("translate", help="translate each line")
    _add_common(translate, ["text", "pharaoh", "jsonl"])
    translate.add_argument("--beam-size", type=_positive, metavar="N", help="default: the model's own")
    translate.add_argument("--max-tokens", type=_positive, metavar="N", help="in a sentence's translation")
    translate.add_argument(
        "--keep", action="append", metavar="TEXT", help="leave it as it is; may be repeated"
    )
    translate.add_argument(
        "--no-split", dest="split", action="store_const", const="none", help="treat each line as one sentence"
    )
    translate.set_defaults(separator=None)
    align = tasks.add_parser("align", help="align each line of the form `source ||| target`")
    _add_common(align, ["pharaoh", "jsonl"])
    align.add_argument(
        "--tsv",
        dest="separator",
        action="store_const",
        const="\t",
        default="|||",
        help="a tab parts source and target",
    )
    arguments = parser.parse_args()
    if arguments.matrix and arguments.format != "jsonl":
        parser.error("--matrix needs --format jsonl")
    return arguments


def request_options(arguments: argparse.Namespace) -> dict[str, Any]:
    given = vars(arguments)
    return {name: given[name] for name in _REQUEST_FIELDS if given.get(name) is not None}


def _add_common(parser: argparse.ArgumentParser, formats: list[str]) -> None:
    add = parser.add_argument
    add("input", nargs="?", default="-", help="default: standard input")
    add("-o", "--output", type=_output, metavar="FILE", help="default: standard output")
    add("--resume", action="store_true", help="go on with an unfinished --output")
    add("--format", type=str.lower, choices=formats, default=formats[0], help="default: %(default)s")
    add("--matrix", action="store_true", help="put the alignment matrices into JSON Lines")
    add("--decimals", type=int, metavar="N", help="round the numbers of JSON Lines")
    add("--encoding", default="utf-8", help="of the input; default: %(default)s, which the output always is")
    add("--model", help="default: the first that offers the direction")
    add("--source-lang", metavar="CODE")
    add("--target-lang", metavar="CODE")
    add("--prompt", metavar="TEXT", help="in place of the task prefix")
    add("--no-guards", dest="guards", action="store_const", const=False, help="run the bare model")
    add(
        "--url",
        help="default: $SEARCHLIGHT_URL or http://127.0.0.1:8080; a key is read from $SEARCHLIGHT_API_KEY",
    )
    add("--batch-size", type=_positive, metavar="N", help="lines in a request; default: 64, or 1 when typed")
    add(
        "--concurrency", type=_positive, default=4, metavar="N", help="requests at once; default: %(default)s"
    )
    add(
        "--retry-for",
        type=float,
        default=RETRY_FOR,
        metavar="SECONDS",
        help="patience with a busy or restarting daemon; default: %(default)g",
    )
    add(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="default: a bar if standard error is a terminal",
    )


def _output(text: str) -> Path | None:
    return None if text == "-" else Path(text)


def _positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)
