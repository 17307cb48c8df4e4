"""Serves 100 directions in little memory, from a local mirror of the catalogue, and checks the targets.

    python tests/bench/many_models.py EN_PT_FOLDER PT_EN_FOLDER english.txt portuguese.txt

The mirror lists the two models under 50 languages. Their copies take 1.8 GB in the cache.
"""

import argparse
import random
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

from daemon import Daemon
from mock_catalogue import MockCatalogue

LANGUAGES = (
    "af ar az be bg bn bs ca cs da de el es et eu fa fi fr gl gu he hi hr hu id is it kn lt lv ml mr ms mt "
    "nb nl pl pt ro ru sk sl sq sr sv ta te tr uk vi"
)
PAIRS = [pair for code in LANGUAGES.split() for pair in (("en", code), (code, "en"))]
TARGETS = {"ready, s": 2, "first request, s": 0.3, "wrong replies": 1, "peak memory, MB": 450}


def megabytes(daemon, name):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(rf"{name}:\s*(\d+)", status)[1]) * 1024 / 1e6


def ask(daemon, pair, text):
    """The guards know languages, and these models are not what the mirror calls them."""
    reply = daemon.post("translate", text=text, source_lang=pair[0], target_lang=pair[1], guards=False)
    return reply["translation"], [sentence["target"] for sentence in reply["sentences"]]


def alone(folder, pair, texts):
    with Daemon([folder]) as daemon:
        return {text: ask(daemon, pair, text) for text in texts}


def measure(options, env, texts, expected):
    rng, started = random.Random(0), time.perf_counter()
    flags = ["--languages", "all", "--model-memory", "200MB", "--threads", options.threads]
    with Daemon([], *flags, env=env) as daemon:
        ready, firsts = time.perf_counter() - started, []
        assert len(daemon.client.get("/v1/models").json()["models"]) == len(PAIRS)
        for pair in PAIRS[:20]:
            started = time.perf_counter()
            ask(daemon, pair, texts[pair[0] != "en"][0])
            firsts.append(time.perf_counter() - started)
        asked = [
            (pair, rng.choice(texts[pair[0] != "en"])) for pair in rng.choices(PAIRS, k=options.requests)
        ]
        started = time.perf_counter()
        with ThreadPoolExecutor(32) as clients:
            replies = list(clients.map(lambda request: ask(daemon, *request), asked))
        return {
            "ready, s": ready,
            "first request, s": max(firsts),
            "first request, median, s": statistics.median(firsts),
            "requests a second, 32 clients": len(asked) / (time.perf_counter() - started),
            "wrong replies": sum(
                reply != expected[pair[0] != "en"][text]
                for (pair, text), reply in zip(asked, replies, strict=True)
            ),
            "peak memory, MB": megabytes(daemon, "VmHWM"),
            "memory at the end, MB": megabytes(daemon, "VmRSS"),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs=2, type=Path, metavar="FOLDER")
    parser.add_argument("files", nargs=2, type=Path, metavar="FILE")
    parser.add_argument("--requests", type=int, default=320)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cache", type=Path, help="a folder to keep the downloads in between runs")
    options = parser.parse_args()
    texts = [path.read_text(encoding="utf-8-sig").splitlines()[:20] for path in options.files]
    expected = list(map(alone, options.folders, [("en", "pt"), ("pt", "en")], texts))
    mirror = MockCatalogue()
    for pair in PAIRS:
        mirror.publish("-".join(pair), options.folders[pair[0] != "en"])
    with tempfile.TemporaryDirectory() as scratch:
        env = {"SEARCHLIGHT_CATALOGUE": mirror.url, "HF_HUB_CACHE": options.cache or scratch, "no_proxy": "*"}
        with Daemon([], "--languages", "all", env=env):
            mirror.close()
        figures = measure(options, env, texts, expected)
    for name, figure in figures.items():
        print(f"{name}: {figure:.3g}" + (f" (target: under {TARGETS[name]})" if name in TARGETS else ""))
    return 0 if all(figures[name] < limit for name, limit in TARGETS.items()) else 1


if __name__ == "__main__":
    sys.exit(main())
