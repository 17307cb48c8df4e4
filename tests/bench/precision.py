"""What int8 changes: BLEU, log-probabilities and attention weights beside float32's, through the daemon.

Run it with tests/api on PYTHONPATH.
"""

import argparse
from pathlib import Path

import numpy
import sacrebleu
import safetensors.numpy
from contestants import CORES, LONGEST
from daemon import Daemon
from race import spread_over

INSPECTED = 50  # lines


def translate(daemon, lines, fields):
    options = fields | {"beam_size": 1, "max_tokens": LONGEST, "split": "none", "alignment": False}
    return [
        reply
        for at in range(0, len(lines), 500)
        for reply in daemon.post("translate", text=lines[at : at + 500], **options)
    ]


def inspect(daemon, line, ids, fields):
    request = fields | {"text": line, "target_ids": ids, "include": ["weights"]}
    tensors = daemon.client.post(
        "/v1/attention", json=request, headers={"Accept": "application/x-safetensors"}
    )
    logprobs = daemon.post("attention", **request | {"include": []})["target"]["logprobs"]
    return safetensors.numpy.load(tensors.content)["weights"], numpy.array(logprobs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("source", type=Path, help="English lines")
    parser.add_argument("reference", type=Path, help="the same lines in German")
    parser.add_argument("--lines", type=int, default=3000)
    options = parser.parse_args()
    sources, references = (
        spread_over(path.read_text("utf-8-sig").splitlines(), options.lines)
        for path in (options.source, options.reference)
    )
    fields = {"prompt": "translate English to German: ", "guards": False}
    written, numbers = None, []
    for precision in ("float32", "int8"):
        with Daemon([options.model], "--precision", precision, "--threads", CORES) as daemon:
            if directions := daemon.client.get("/v1/models").json()["models"][0]["directions"]:
                fields["target_lang"] = directions[0]["target"]
            replies = translate(daemon, sources, fields)
            written = written or [reply["sentences"][0]["target"]["ids"] for reply in replies]
            pairs = spread_over(list(zip(sources, written, strict=True)), INSPECTED)
            numbers.append([inspect(daemon, line, ids, fields) for line, ids in pairs])
        bleu = sacrebleu.corpus_bleu([reply["translation"] for reply in replies], [references]).score
        print(f"{precision}: BLEU {bleu:.2f} on {len(sources)} lines")

    pairs = list(zip(*numbers, strict=True))
    moved = numpy.concatenate([abs(exact[0] - rough[0]).sum(-1).ravel() / 2 for exact, rough in pairs])
    logprobs = numpy.concatenate([abs(exact[1] - rough[1]) for exact, rough in pairs])
    print(
        f"share of a head's attention that moves: mean {moved.mean():.4f}, "
        f"99th percentile {numpy.quantile(moved, 0.99):.4f}, most {moved.max():.3f}"
    )
    print(f"change in a token's log-probability: mean {logprobs.mean():.4f}")


if __name__ == "__main__":
    main()
