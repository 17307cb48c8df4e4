"""Records one build's replies to several hundred requests, or compares another build's with the record.
SEARCHLIGHT_BINARY names the build; the default is build/searchlight."""

import argparse
import collections
import dataclasses
import json
import os.path
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

from daemon import TOY_MARIAN, TOY_T5, Daemon  # noqa: E402
from drawn_requests import Fields, Request, draw, post  # noqa: E402

T5_SMALL = "google-t5/t5-small"
SERVED = [T5_SMALL, "lstm-en-fr", "lstm-en-fr-fixed", TOY_MARIAN, TOY_T5]
FRENCH = {"model": T5_SMALL, "target_lang": "fr"}
MODELS: list[tuple[Fields, int]] = [
    (FRENCH, 50),
    (FRENCH | {"target_lang": "de"}, 10),
    ({"model": "lstm-en-fr"}, 110),
    ({"model": "lstm-en-fr-fixed"}, 20),
    ({"model": "toy-marian"}, 80),
    ({"model": "toy-t5", "target_lang": "fr"}, 100),
]
AT_ONCE = 12  # so that requests share batches, which must not change a reply


def replies(requests: list[Request]) -> list[bytes]:
    """Each reply's status and type on one line, and then its body."""

    def ask(request: Request) -> bytes:
        method = "GET" if request.body is None else "POST"
        reply = daemon.client.request(
            method, request.path, content=request.body, headers={"Accept": request.accept}
        )
        return f"{reply.status_code} {reply.headers['content-type']}\n".encode() + reply.content

    with Daemon(SERVED) as daemon, ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(ask, requests))


def lines_of(paths: list[Path]) -> list[str]:
    return [line for path in paths for line in path.read_text("utf-8-sig").split("\n") if line.strip()]


def record(options: argparse.Namespace) -> int:
    requests = list(draw(options.seed, MODELS, [line for line in lines_of(options.lines) if len(line) < 120]))
    requests += [post("translate", FRENCH | json.loads(case)["request"]) for case in lines_of(options.cases)]
    answers = replies(requests)
    options.folder.mkdir(parents=True, exist_ok=True)
    (options.folder / "requests.json").write_text(json.dumps(list(map(dataclasses.asdict, requests))))
    for index, answer in enumerate(answers):
        (options.folder / f"{index}.reply").write_bytes(answer)
    statuses = collections.Counter(answer[:3].decode() for answer in answers)
    print(f"recorded {len(answers)} replies: {dict(sorted(statuses.items()))}")
    return 0


def show_difference(index: int, request: Request, recorded: bytes, found: bytes) -> None:
    first = len(os.path.commonprefix([recorded, found]))
    print(f"{index}: {request.path} ({request.accept}) {(request.body or '')[:400]}")
    for name, reply in (("recorded", recorded), ("now", found)):
        excerpt = reply[max(0, first - 80) : first + 160].decode(errors="replace")
        print(f"  {name:>8}, {len(reply)} bytes, near {first}: {excerpt!r}")


def compare(options: argparse.Namespace) -> int:
    stored = (Request(**fields) for fields in json.loads((options.folder / "requests.json").read_text()))
    chosen = {index: request for index, request in enumerate(stored) if options.match in repr(request)}
    different = 0
    for (index, request), found in zip(chosen.items(), replies(list(chosen.values())), strict=True):
        recorded = (options.folder / f"{index}.reply").read_bytes()
        if found != recorded:
            different += 1
            if different <= options.show:
                show_difference(index, request, recorded, found)
    print(f"{different} of {len(chosen)} replies differ")
    return 1 if different or not chosen else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    recording, comparing = commands.add_parser("record"), commands.add_parser("compare")
    for command, function in ((recording, record), (comparing, compare)):
        command.add_argument("folder", type=Path, help="the record")
        command.set_defaults(run=function)
    recording.add_argument("--seed", type=int, default=1)
    recording.add_argument("--lines", type=Path, nargs="+", default=[], help="English text to draw on")
    recording.add_argument("--cases", type=Path, nargs="+", default=[], help="as fixtures/text-cases.jsonl")
    comparing.add_argument("--match", default="", help="only requests that hold this, such as toy- or html")
    comparing.add_argument("--show", type=int, default=10, help="how many differences to print")
    options = parser.parse_args()
    return int(options.run(options))


if __name__ == "__main__":
    sys.exit(main())
