"""The daemon on one of Firefox's models, against fxtranslate and ONNX Runtime, and against itself bare."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

import sacrebleu
import sentencepiece
from contestants import CORES, Run
from daemon import Daemon
from load import drive
from marian_file import model_and_vocabularies
from race import spread_over

BARE = {"guards": False, "split": "none", "alignment": False}
LINES = {1: 60, 64: 512}  # by clients
LEAST_AGREEMENT = 85  # chrF of a peer's translations against ours


@dataclass(frozen=True)
class Settings:
    engine: str
    processes: int
    threads: int = 1  # of each
    batch: int = 1
    product: str = ""

    def __str__(self):
        return f"{self.processes}x{self.threads}" + (self.product and f", batch {self.batch}, {self.product}")


class Peer:
    def __init__(self, options, settings):
        setup = vars(settings) | {"folder": str(options.firefox)}
        command = [options.peer_python, Path(__file__).with_name("firefox_peer.py")]
        count = setup.pop("processes")
        self.processes = [
            subprocess.Popen(
                [*command, json.dumps(setup)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
            for _ in range(count)
        ]

    def translate(self, lines):
        """The processes get equal work: lines are dealt out in order of length."""
        order = sorted(range(len(lines)), key=lambda at: len(lines[at]))
        shares = [order[first :: len(self.processes)] for first in range(len(self.processes))]
        start, texts = time.perf_counter(), {}
        for process, share in zip(self.processes, shares, strict=True):
            print(json.dumps([lines[at] for at in share]), file=process.stdin, flush=True)
        for process, share in zip(self.processes, shares, strict=True):
            texts.update(zip(share, json.loads(process.stdout.readline()), strict=True))
        return time.perf_counter() - start, [texts[at] for at in range(len(lines))]

    def __enter__(self):
        self.translate(["A line to warm up."] * len(self.processes))
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.communicate()


def tune_onnx(options, clients, lines):
    """Each choice is made on top of those before it."""
    times = {}

    def seconds(settings):
        if settings not in times:
            with Peer(options, settings) as peer:
                times[settings] = min(peer.translate(lines)[0] for _ in range(2))
            print(f"ONNX Runtime, {settings}: {times[settings]:.2f} s", file=sys.stderr)
        return times[settings]

    best = Settings("ONNX Runtime", 1) if clients == 1 else Settings("ONNX Runtime", CORES, batch=32)
    best = min((replace(best, product=product) for product in ("u8s8", "u8u8", "blocks")), key=seconds)
    best = min(best, replace(best, processes=1, threads=CORES), key=seconds)
    return best if clients == 1 else min((replace(best, batch=size) for size in (8, 16, 32, 64)), key=seconds)


def serve(daemon, lines, clients, fields):
    seconds, exchanges = drive(daemon.port, "translate", [fields | {"text": line} for line in lines], clients)
    return seconds, [each.json()["translation"] for each in exchanges]


def race_firefox(options, clients):
    """One row for each contestant. Every side's tokens are counted from its text, in the same way."""
    count = max(round(LINES[clients] * options.scale), 2)
    lines = [source for source, _ in spread_over(options.pairs, count)]
    vocabulary = sentencepiece.SentencePieceProcessor(model_proto=model_and_vocabularies(options.firefox)[2])
    peers = [Settings("fxtranslate", min(clients, CORES)), tune_onnx(options, clients, lines)]
    with (
        Daemon([options.firefox], "--threads", CORES) as daemon,
        Peer(options, peers[0]) as fxtranslate,
        Peer(options, peers[1]) as onnx,
    ):
        contestants = {
            "Searchlight, bare": lambda: serve(daemon, lines, clients, BARE),
            "fxtranslate": lambda: fxtranslate.translate(lines),
            "Searchlight, with guards and word links": lambda: serve(daemon, lines, clients, {}),
            "ONNX Runtime": lambda: onnx.translate(lines),
        }
        serve(daemon, lines, clients, {})
        runs = {name: [] for name in contestants}
        for _ in range(options.runs):
            for name, contestant in contestants.items():
                seconds, texts = contestant()
                runs[name].append(Run(seconds, sum(len(ids) + 1 for ids in vocabulary.encode(texts)), texts))
    ours = runs["Searchlight, bare"][0].texts
    rows = [
        {
            "clients": clients,
            "lines": len(lines),
            "engine": name,
            "speeds": [run.speed for run in each],
            "agreement": sacrebleu.corpus_chrf(each[0].texts, [ours]).score,
            "settings": next((str(peer) for peer in peers if peer.engine == name), ""),
        }
        for name, each in runs.items()
    ]
    assert all(row["agreement"] >= LEAST_AGREEMENT for row in rows), f"the translations differ: {rows}"
    return rows
