"""The layout of src/: includes point one way and form no circle, and a type's name has one definition."""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

# From the top. A file may include its own wing and those below it.
WINGS = ["cli", "server", "calibrate", "engine", "translate", "neural", "text", "base", "searchlight"]
# Folders that must know nothing of others, though those are not above them.
BARRED = {
    "server/api/": ["server/http/"],
    "engine/schedule/": ["translate/", "text/", "engine/inspect/", "engine/request/", "engine/job.h"],
    "neural/search/": ["neural/model/transformer/", "neural/model/recurrent/", "neural/model/families/"],
}
SOLE_USERS = {"microhttpd.h": "server/http/"}

Sources = dict[str, str]


def read_sources(root: Path) -> Sources:
    """By the name that an include gives."""
    return {
        path.relative_to(folder).as_posix(): path.read_text()
        for folder in (root / "src", root / "include")
        for path in sorted(folder.rglob("*"))
        if path.suffix in (".c", ".cc", ".h")
    }


def includes(sources: Sources) -> Iterator[tuple[str, str]]:
    for name, text in sources.items():
        for included in re.findall(r'^#\s*include\s*["<](.*?)[">]', text, re.M):
            yield name, included


def wing(name: str) -> str:
    return name.split("/")[0]


def module(name: str) -> str:
    return str(PurePosixPath(name).with_suffix(""))


def wrong_ways(sources: Sources) -> Iterator[str]:
    yield from (f"{name} is in no wing" for name in sources if wing(name) not in WINGS)
    for name, included in includes(sources):
        if not name.startswith(SOLE_USERS.get(included, "")):
            yield f"{name} includes {included}, which is only for {SOLE_USERS[included]}"
        if included not in sources or not {wing(name), wing(included)} <= set(WINGS):
            continue
        barred = tuple(other for own, others in BARRED.items() if name.startswith(own) for other in others)
        if WINGS.index(wing(included)) < WINGS.index(wing(name)) or included.startswith(barred):
            yield f"{name} must not include {included}"


def circles(edges: set[tuple[str, str]]) -> Iterator[str]:
    graph = defaultdict(set)
    for user, used in sorted(edges):
        if user != used:
            graph[user].add(used)
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as found:
            circle = found.args[1][::-1]
            graph[circle[0]].remove(circle[1])
            yield "a circle: " + " -> ".join(circle)


def folders(user: str, used: str) -> tuple[str, str]:
    """One and the same when either lies within the other, as a table's rows may lie below the table."""
    first, second = (f"{PurePosixPath(name).parent}/" for name in (user, used))
    return ("", "") if first.startswith(second) or second.startswith(first) else (first, second)


def include_circles(sources: Sources) -> Iterator[str]:
    """Among modules, each a header with its source, and among folders."""
    own = [(name, included) for name, included in includes(sources) if included in sources]
    yield from circles({(module(name), module(included)) for name, included in own})
    yield from circles({folders(name, included) for name, included in own})


def twice_defined(sources: Sources) -> Iterator[str]:
    definition = (
        r"^(?:\} |typedef [^;{\n]*?)(sl_\w+)(?:;|\(|\[)|^(?:typedef )?(?:struct|enum|union) (sl_\w+) \{"
    )
    files = defaultdict(set)
    for name, text in sources.items():
        text = re.sub(r"^typedef struct (\w+) \1;", "", text, flags=re.M)  # only a declaration
        for names in re.findall(definition, text, re.M):
            files["".join(names)].add(name)
    yield from (
        f"{name} is defined in {' and '.join(sorted(at))}" for name, at in files.items() if len(at) > 1
    )


CHECKS: list[Callable[[Sources], Iterator[str]]] = [wrong_ways, include_circles, twice_defined]


def main() -> None:
    sources = read_sources(Path(__file__).resolve().parents[1])
    faults = [fault for check in CHECKS for fault in check(sources)]
    print("\n".join(faults) or f"{len(sources)} files are in order")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
