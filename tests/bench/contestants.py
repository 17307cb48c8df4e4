"""The models raced, and the two engines behind one interface."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from daemon import ROOT, Daemon
from load import drive

CORES = len(os.sched_getaffinity(0))
LONGEST = 256  # target tokens, for both engines
T5 = "google-t5/t5-small"
T5_PROMPT = "translate English to German: "

# Every switch of CTranslate2 and of the matrix libraries inside it.
PEER_AVX2 = {
    "CT2_FORCE_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "DNNL_MAX_CPU_ISA": "AVX2",
}


@dataclass(frozen=True)
class Model:
    folder: Path
    converted: Path  # CTranslate2's form of it
    pieces: tuple  # SentencePiece files of the source and the target
    prompt: str = ""
    language: str = "de"  # as the model labels its target
    length: int | None = None  # a fixed output length, for weights that never end a sentence


@dataclass(frozen=True)
class Cell:
    precision: str
    clients: int
    beam: int

    def __str__(self):
        clients = "1 client" if self.clients == 1 else f"{self.clients} clients"
        return f"{self.precision}, {clients}, {'greedy' if self.beam == 1 else f'beam {self.beam}'}"


@dataclass
class Run:
    seconds: float
    tokens: int
    texts: list
    source_tokens: int = 0

    @property
    def speed(self):
        return self.tokens / self.seconds


def convert(folder, converted):
    if not (converted / "model.bin").exists():
        from ctranslate2.converters import TransformersConverter

        TransformersConverter(str(folder)).convert(str(converted), force=True)
    return converted


def t5_small(work):
    from huggingface_hub import snapshot_download

    folder = Path(snapshot_download(T5, allow_patterns=["*.json", "*.safetensors", "*.model"]))
    return Model(folder, convert(folder, work / "t5-small-peer"), (folder / "spiece.model",) * 2, T5_PROMPT)


def generated_marian(work, source, reference):
    folder = work / "marian"
    if not (folder / "model.safetensors").exists():
        subprocess.run(
            [sys.executable, ROOT / "tests/parity/make_opus_sized.py", source, reference, folder], check=True
        )
    return Model(
        folder,
        convert(folder, work / "marian-peer"),
        (folder / "source.spm", folder / "target.spm"),
        language="fr",
        length=32,
    )


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 / 1e6


def start_daemon(model, precision="float32", avx2=False):
    environment = {"SEARCHLIGHT_THREADS": CORES} | ({"SEARCHLIGHT_KERNELS": "avx2"} if avx2 else {})
    return Daemon([model.folder], "--precision", precision, env=environment)


def request(model, text, beam=1):
    """The bare model on the whole line, as the peer runs it."""
    lengths = (
        {"min_tokens": model.length, "max_tokens": model.length} if model.length else {"max_tokens": LONGEST}
    )
    return {
        "text": text,
        "target_lang": model.language,
        "beam_size": beam,
        "length_penalty": 1.0,
        "guards": False,
    } | lengths


def translation(model, text, beam=1):
    return request(model, text, beam) | {"split": "none", "alignment": False}


def run_daemon(daemon, model, cell, lines):
    seconds, exchanges = drive(
        daemon.port, "translate", [translation(model, line, cell.beam) for line in lines], cell.clients
    )
    replies = [each.json() for each in exchanges]
    counts = [
        sum(len(reply["sentences"][0][side]["ids"]) for reply in replies) for side in ("target", "source")
    ]
    return Run(seconds, counts[0], [reply["translation"] for reply in replies], counts[1])


@dataclass(frozen=True)
class PeerSettings:
    switches: tuple = ()  # of (variable, value)
    translators: int = 1
    threads: int = 1  # of each
    batch: int = 32

    def __str__(self):
        switches = (f"{name}={value}" for name, value in self.switches)
        return " ".join([f"{self.translators}x{self.threads}", f"batch {self.batch}", *switches])


class Peer:
    def __init__(self, python, model, cell, settings, avx2):
        self.model, self.cell, self.settings = model, cell, settings
        threads = {"inter_threads": settings.translators, "intra_threads": settings.threads}
        setup = {
            "folder": str(model.converted),
            "translator": {"compute_type": cell.precision} | threads,
            "pieces": list(map(str, model.pieces)),
            "prompt": model.prompt,
        }
        self.process = subprocess.Popen(
            [python, Path(__file__).with_name("peer.py"), json.dumps(setup)],
            env=os.environ | dict(settings.switches) | (PEER_AVX2 if avx2 else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, lines, length=None):
        """Under load it gets every line at once and sorts them by length, which no server could."""
        options = {
            "beam_size": self.cell.beam,
            "length_penalty": 1.0,
            "max_batch_size": self.settings.batch,
            "min_decoding_length": length or self.model.length or 1,
            "max_decoding_length": length or self.model.length or LONGEST,
        }
        calls = [[line] for line in lines] if self.cell.clients == 1 else [lines]
        print(json.dumps({"calls": calls, "options": options}), file=self.process.stdin, flush=True)
        return Run(**json.loads(self.process.stdout.readline()))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()
