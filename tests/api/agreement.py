"""How far a reply's numbers are from those of transformers, and how far they may be. Needs no PyTorch."""

import numpy as np

PER_STEP = ["weights", "scores", "entropy", "query", "context", "contributions", "decoder_weights"]
WHOLE = ["keys", "values"] + [
    f"encoder_{name}" for name in ("weights", "queries", "keys", "values", "states")
]
EVERYTHING = [*PER_STEP, *WHOLE, "candidates"]

# The rest are held to RELATIVE, as a share of the tensor's largest magnitude.
ABSOLUTE = dict.fromkeys(["weights", "decoder_weights", "encoder_weights"], 1e-4)
ABSOLUTE |= dict.fromkeys(["logprobs", "score", "candidates", "entropy"], 1e-3)
RELATIVE = 1e-4


def tolerance(name):
    return ABSOLUTE.get(name, RELATIVE)


def tensors_from_json(reply):
    """The tensors of a reply, as [layer][head][step][...]; self-attention rows are padded with zeros."""
    steps = reply["steps"]
    tensors = {name: np.array(reply[name]) for name in WHOLE}
    for name in PER_STEP:
        rows = [np.array(step[name]) for step in steps]
        if name == "decoder_weights":
            rows = [np.pad(row, ((0, 0), (0, 0), (0, len(steps) - 1 - t))) for t, row in enumerate(rows)]
        tensors[name] = np.stack(rows, axis=2)
    return tensors


def inspect(daemon, binary=False, **fields):
    """A reply with every `include`, and its tensors. As safetensors it is far quicker to read."""
    fields |= {"include": EVERYTHING, "guards": False}
    if not binary:
        reply = daemon.post("attention", **fields)
        return reply, tensors_from_json(reply)
    return daemon.tensors("attention", **fields)


def distance(name, ours, theirs):
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    assert ours.shape == theirs.shape, f"{name} has the shape {ours.shape}, not {theirs.shape}"
    worst = np.abs(ours - theirs).max() / (1 if name in ABSOLUTE else np.abs(theirs).max())
    return float(worst) if np.isfinite(worst) else np.inf


def candidate_distance(steps, distribution):
    """Each candidate must have its own log-probability, and the nth must have the nth best."""
    ids = np.array([[candidate["id"] for candidate in step["candidates"]] for step in steps])
    ours = np.array([[candidate["logprob"] for candidate in step["candidates"]] for step in steps])
    count = ids.shape[1]
    best = -np.sort(np.partition(-distribution, count, axis=1)[:, :count], axis=1)
    own = np.take_along_axis(distribution, ids, axis=1)
    return max(distance("candidates", ours, best), distance("candidates", ours, own))


def distances(reply, tensors, trace):
    """The largest error of each kind of number, in the unit of its tolerance()."""
    found = {name: distance(name, tensors[name], trace[name]) for name in PER_STEP + WHOLE}
    return found | {
        "logprobs": distance("logprobs", reply["target"]["logprobs"], trace["logprobs"]),
        "score": distance("score", reply["score"], trace["logprobs"].mean()),
        "candidates": candidate_distance(reply["steps"], trace["distribution"]),
    }


def excesses(found):
    return {name: error for name, error in found.items() if error > tolerance(name)}
