"""Paths and commands for the tests of the clients. The package is imported from the checkout."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "clients" / "python"
sys.path[:0] = [str(ROOT / "tests" / "api"), str(PACKAGE)]

import daemon  # noqa: E402
from daemon import FIXTURES, PATIENCE, TOY_FIREFOX, TOY_MARIAN, TOY_T5, Daemon  # noqa: E402

__all__ = ["FIXTURES", "PATIENCE", "TOY_FIREFOX", "TOY_MARIAN", "TOY_T5", "Daemon"]

COMMAND = [sys.executable, "-m", "searchlight_client"]
ADDITIVE, NO_ATTENTION = str(FIXTURES / "recurrent-additive"), str(FIXTURES / "recurrent-none")
CAR, VOITURE = "The red car is parked outside.", "La voiture rouge est garée dehors."
MOUSE, SOURIS = "The mouse sleeps.", "La souris dort."


def environment(**extra):
    return daemon.environment({"PYTHONPATH": PACKAGE, "OMP_NUM_THREADS": 1, "no_proxy": "*"} | extra)
