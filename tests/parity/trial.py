"""What the parity tests share."""

import contextlib
import json

import toy_text
import toys
from comparison import Comparison, Tally
from daemon import Daemon
from reference import Reference

TEXTS = [sentence["en"] for sentence in toy_text.sentences(4, seed=9)] + [
    "The red red cow sees a door, the car likes the mouse.",
    "Quite unknown words: ½ ☃ Zürich",
]


@contextlib.contextmanager
def comparing(folder, family, direction=0, original=None, **options):
    """A Comparison that must end with something checked and no problem."""
    tally = Tally()
    with Daemon([folder]) as daemon:
        pair = toys.FAMILIES[family].directions[direction]
        yield Comparison(daemon, Reference(original or folder), pair, tally, **{"json_every": 6} | options)
    assert tally.tried and not tally.problems(), str(tally)


def rewrite(path, drop=(), **changes):
    settings = json.loads(path.read_text()) | changes
    path.write_text(json.dumps({name: value for name, value in settings.items() if name not in drop}))
