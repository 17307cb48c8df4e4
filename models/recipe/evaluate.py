"""Measure BLEU through a running daemon, and plot it against the length of the source.

Each line of a file is a source sentence, a tab and one reference translation.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import httpx
import matplotlib
from matplotlib.figure import Figure
from pairs import InputError, Pair, read_pairs
from sacrebleu.metrics.bleu import BLEU

BANDS = {"1-10": 10, "11-20": 20, "21-30": 30, "31-40": 40, "41-50": 50, "51+": sys.maxsize}  # words
TEXTS_PER_REQUEST = 128

Curves = dict[str, dict[str, float]]  # BLEU by model, then by band


def translate(client: httpx.Client, pairs: list[Pair], fields: dict[str, Any]) -> list[str]:
    """Translate each source as one sequence."""
    translations = []
    for first in range(0, len(pairs), TEXTS_PER_REQUEST):
        texts = [source for source, _ in pairs[first : first + TEXTS_PER_REQUEST]]
        body = {"text": texts, "split": "none", "alignment": False} | fields
        reply = client.post("/v1/translate", json=body)
        if reply.is_error or any("error" in item for item in reply.json()):
            raise InputError(f"the daemon refused a text: {reply.text[:1000]}")
        translations += [item["translation"] for item in reply.json()]
    return translations


def bleu(pairs: list[Pair], translations: list[str]) -> float:
    """Corpus BLEU with sacreBLEU's defaults."""
    return float(BLEU().corpus_score(translations, [[reference for _, reference in pairs]]).score)


def by_length(pairs: list[Pair], translations: list[str]) -> dict[str, float]:
    """BLEU in each band of source length that has a sentence, labelled with how many it has."""
    members: dict[str, list[int]] = {band: [] for band in BANDS}
    for index, (source, _) in enumerate(pairs):
        members[next(band for band, most in BANDS.items() if len(source.split()) <= most)].append(index)
    return {
        f"{band} ({len(rows)})": bleu([pairs[i] for i in rows], [translations[i] for i in rows])
        for band, rows in members.items()
        if rows
    }


def plot(curves: Curves, path: Path) -> None:
    """Draw one line for each model."""
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "searchlight"})
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for model, curve in curves.items():
        axes.plot(list(curve), list(curve.values()), marker="o", label=model)
        for place, score in enumerate(curve.values()):
            axes.annotate(f"{score:.1f}", (place, score), (0, 7), textcoords="offset points", ha="center")
    axes.set(xlabel="words in the source (sentences)", ylabel="sacreBLEU")
    axes.set_ylim(0, 1.15 * axes.get_ylim()[1])
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower left", frameon=False)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def evaluate(options: argparse.Namespace) -> None:
    """Print each model's figures."""
    pairs = read_pairs(options.file)
    fields = {name: getattr(options, name) for name in ("beam_size", "length_penalty")}
    fields = {name: value for name, value in fields.items() if value is not None}
    curves: Curves = {}
    with httpx.Client(base_url=options.url, timeout=600, trust_env=False) as client:
        for model in options.models:
            translations = translate(client, pairs, fields | {"model": model})
            curves[model] = by_length(pairs, translations)
            print(f"{model}: BLEU {bleu(pairs, translations):.1f} on {len(pairs)} pairs")
            print(*(f"  {band}: {score:.1f}" for band, score in curves[model].items()), sep="\n", flush=True)
    if options.plot:
        plot(curves, options.plot)


def main() -> None:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="sentence pairs")
    parser.add_argument("--url", default="http://127.0.0.1:8080", help="of the daemon")
    parser.add_argument("--models", nargs="+", default=["lstm-en-fr", "lstm-en-fr-fixed"])
    parser.add_argument("--beam-size", type=int, help="default: the model's own")
    parser.add_argument("--length-penalty", type=float, help="default: the model's own")
    parser.add_argument("--plot", type=Path, help="write the picture here, as SVG or PNG")
    options = parser.parse_args()
    try:
        evaluate(options)
    except httpx.TransportError as error:
        sys.exit(f"error: no answer from {options.url} ({error}); is `searchlight serve` running?")
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
