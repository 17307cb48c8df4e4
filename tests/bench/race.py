"""The daemon against CTranslate2, cell by cell."""

import json
import subprocess
from dataclasses import asdict, replace
from pathlib import Path

import sacrebleu
from contestants import CORES, Cell, Peer, PeerSettings, peak_megabytes, run_daemon, start_daemon
from daemon import BINARY

CELLS = [
    Cell(precision, clients, beam)
    for precision in ("float32", "int8")
    for clients in (1, 64)
    for beam in (1, 4)
]
MKL = (("CT2_USE_MKL", "1"),)
AVX512 = ("CT2_FORCE_CPU_ISA", "AVX512")


def line_count(cell, scale):
    """Enough for a run of the peer to take a few seconds."""
    if cell.clients == 1:
        return round(12 * scale)
    return round(
        scale * (128 if cell.beam > 1 else 192) * (2 if cell.precision == "int8" and cell.beam == 1 else 1)
    )


def spread_over(items, count):
    return items[:: max(len(items) // count, 1)][:count]


def tune_peer(python, model, cell, lines, avx2):
    """Each choice is made on top of those before it."""

    def fastest(candidates, sample):
        def speed(settings):
            with Peer(python, model, cell, settings, avx2) as peer:
                peer.run(["A line to warm up."] * settings.translators, length=4)
                return peer.run(sample).speed

        return max(candidates, key=speed)

    best = PeerSettings(translators=1 if cell.clients == 1 else CORES)
    libraries = [(), MKL, (*MKL, ("CT2_PACKED_GEMM", "1"))]
    # On a few lines, because the wrong library can be ten times slower.
    few = lines[: max(1, len(lines) // 6)]
    best = fastest([replace(best, switches=switches) for switches in libraries], few)
    if not avx2 and "avx512f" in Path("/proc/cpuinfo").read_text():
        best = fastest([best, replace(best, switches=(*best.switches, AVX512))], lines)
    others = [replace(best, translators=1, threads=CORES)]
    if cell.clients > 1:
        others += [replace(best, batch=16), replace(best, batch=64)]
    return fastest([best, *others], lines)


def best_settings(options, model, cell, lines, avx2):
    """Trying them takes as long as the race, so the winners are kept for this machine and version."""
    path = model.converted / "best-settings.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    key = f"{options.machine} {cell} {'AVX2' if avx2 else ''}"
    if options.retune or key not in known:
        known[key] = asdict(tune_peer(options.peer_python, model, cell, lines, avx2))
        path.write_text(json.dumps(known))
    return PeerSettings(**known[key])


def multiply_adds(folder):
    """For a source token and for a target row, in the weight matrices alone."""
    config = json.loads((folder / "config.json").read_text())
    width, hidden = config["d_model"], config.get("d_ff") or config["decoder_ffn_dim"]
    layers = config.get("num_layers") or config["decoder_layers"]
    layer = 6 * width * width + 2 * width * hidden
    return layers * layer, layers * layer + config["vocab_size"] * width


def limit(model, cell, run, avx2):
    """Target tokens a second if nothing but the weights' arithmetic, or their reading, took any time."""
    per_source, per_row = multiply_adds(model.folder)
    weight_size = 1 if cell.precision == "int8" else 4 if model.length else 2  # T5's are exact in 16 bits
    command = [BINARY.with_name("machine_limit"), str(CORES), str(per_row * weight_size // 10**6)]
    machine = json.loads(
        subprocess.check_output(command, env={"SEARCHLIGHT_KERNELS": "avx2" if avx2 else ""})
    )
    step = per_row * max(cell.beam / machine[cell.precision], weight_size / machine["bytes"] / cell.clients)
    return 1 / (step + run.source_tokens / run.tokens * per_source / machine[cell.precision])


def race_cell(options, model, cell, avx2):
    sources, references = zip(*spread_over(options.pairs, line_count(cell, options.scale)), strict=True)
    settings = best_settings(options, model, cell, sources[: 4 if cell.clients == 1 else 96], avx2)
    with (
        start_daemon(model, cell.precision, avx2) as daemon,
        Peer(options.peer_python, model, cell, settings, avx2) as peer,
    ):
        warm_up = sources[: min(cell.clients, 16)]
        run_daemon(daemon, model, cell, warm_up)
        peer.run(warm_up)
        pairs = [(run_daemon(daemon, model, cell, sources), peer.run(sources)) for _ in range(options.runs)]
        memory = [peak_megabytes(daemon.process), peak_megabytes(peer.process)]
    return {
        "cell": str(cell),
        "lines": len(sources),
        "ours": [ours.speed for ours, _ in pairs],
        "peer": [theirs.speed for _, theirs in pairs],
        "megabytes": memory,
        "bleu": None
        if model.length
        else [sacrebleu.corpus_bleu(run.texts, [references]).score for run in pairs[0]],
        "limit": limit(model, cell, pairs[0][0], avx2),
        "settings": str(settings),
    }
