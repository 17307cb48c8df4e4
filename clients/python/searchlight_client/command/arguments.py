"""The command line."""

import argparse
import os
from pathlib import Path
from typing import Any

from ..client import RETRY_FOR
from ..files.kinds import KINDS
from ..glossary import read_glossary
from ..languages import code_of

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
    "review",
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="searchlight-client",
        description="Translates, aligns or reviews files through a Searchlight daemon.",
        epilog="The exit status is 1 if a part failed, and 2 if the run could not start or finish.",
    )
    tasks = parser.add_subparsers(dest="task", required=True)
    _add_translate(tasks.add_parser("translate", help="translate a file or a folder, or else each line"))
    _add_align(tasks.add_parser("align", help="align each line of the form `source ||| target`"))
    _add_review(tasks.add_parser("review", help="score the pairs of a parallel or PO file, the worst first"))
    _add_languages(tasks.add_parser("languages", help="list the languages that the daemon serves"))
    arguments = parser.parse_args()
    given = vars(arguments)
    if given.get("matrix") and arguments.format != "jsonl":
        parser.error("--matrix needs --format jsonl")
    if arguments.task == "translate" and (arguments.format or arguments.resume):
        if arguments.input_format not in (None, "lines") or Path(arguments.input).is_dir():
            parser.error("--format and --resume work line by line, so not with a folder or --input-format")
        arguments.input_format = "lines"
    return arguments


def request_options(arguments: argparse.Namespace) -> dict[str, Any]:
    given = vars(arguments)
    options = {name: given[name] for name in _REQUEST_FIELDS if given.get(name) is not None}
    if given.get("glossary"):
        languages = {name: given[name] for name in ("source_lang", "target_lang")}
        options["glossary"] = read_glossary(arguments.glossary, arguments.glossary_encoding, **languages)
    return options


def wants_bar(arguments: argparse.Namespace) -> bool:
    if arguments.progress is not None:
        return bool(arguments.progress)
    shares_terminal = (arguments.input == "-" and os.isatty(0)) or (not arguments.output and os.isatty(1))
    return os.isatty(2) and not shares_terminal


def _add_translate(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    _add_common(parser)
    add("--input-format", type=str.lower, choices=KINDS, help="default: by the extension, or else lines")
    add("--format", type=str.lower, choices=["text", "pharaoh", "jsonl"], help="of lines; default: text")
    _add_line_options(parser)
    add("--beam-size", type=_positive, metavar="N", help="default: the model's own")
    add("--max-tokens", type=_positive, metavar="N", help="in a sentence's translation")
    add("--keep", action="append", metavar="TEXT", help="leave it as it is; may be repeated")
    add(
        "--no-split", dest="split", action="store_const", const="none", help="treat each line as one sentence"
    )
    parser.set_defaults(separator=None)


def _add_align(parser: argparse.ArgumentParser) -> None:
    _add_common(parser)
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=["pharaoh", "jsonl"],
        default="pharaoh",
        help="default: %(default)s",
    )
    _add_line_options(parser)
    _add_separator(parser)


def _add_review(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    _add_common(parser)
    add("translations", nargs="?", help="their file, line for line, if the input holds only the sources")
    add("--input-format", type=str.lower, choices=["lines", "po", "xliff"], help="default: by the extension")
    add("--format", type=str.lower, choices=["text", "jsonl"], default="text", help="default: %(default)s")
    add("--top", type=_positive, metavar="N", help="list only the N worst")
    _add_separator(parser)


def _add_languages(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--source-lang", type=code_of, metavar="LANGUAGE", help="only those that it can be translated into")
    add("--target-lang", type=code_of, metavar="LANGUAGE", help="only those that can be translated into it")
    _add_daemon(parser)


def _add_separator(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tsv",
        dest="separator",
        action="store_const",
        const="\t",
        default="|||",
        help="a tab parts source and target",
    )


def _add_line_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--resume", action="store_true", help="go on with an unfinished --output, line by line")
    add("--matrix", action="store_true", help="put the alignment matrices into JSON Lines")
    add("--review", action="store_const", const=True, help="report changed numbers, units and the like")


def _add_common(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", nargs="?", default="-", help="default: standard input")
    add("-o", "--output", type=_output, metavar="OUT", help="default: standard output")
    add("--source-lang", type=code_of, metavar="LANGUAGE", help="a code, an English name, or auto")
    add("--target-lang", type=code_of, metavar="LANGUAGE", help="a code or an English name")
    add("--glossary", metavar="FILE", help="CSV or TSV: a source term and its target term in each row")
    add("--glossary-encoding", default="utf-8", metavar="ENCODING", help="default: %(default)s")
    add("--encoding", help="of the input; default: utf-8, which the output always is")
    add("--decimals", type=int, metavar="N", help="round the numbers of JSON Lines")
    add("--model", help="default: the first that offers the direction")
    add("--prompt", metavar="TEXT", help="in place of the task prefix")
    add("--no-guards", dest="guards", action="store_const", const=False, help="run the bare model")
    add("--batch-size", type=_positive, metavar="N", help="texts in a request; default: 64, or 1 when typed")
    add(
        "--concurrency", type=_positive, default=4, metavar="N", help="requests at once; default: %(default)s"
    )
    add(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="default: a bar if standard error is a terminal",
    )
    _add_daemon(parser)


def _add_daemon(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--url",
        help="default: $SEARCHLIGHT_URL or http://127.0.0.1:8080; a key is read from $SEARCHLIGHT_API_KEY",
    )
    parser.add_argument(
        "--retry-for",
        type=float,
        default=RETRY_FOR,
        metavar="SECONDS",
        help="patience with a busy or restarting daemon; default: %(default)g",
    )


def _output(text: str) -> Path | None:
    return None if text == "-" else Path(text)


def _positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)
