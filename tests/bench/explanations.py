"""Occlusion against transformers and Inseq, and ALTI+ against a plain translation, on t5-small in float32."""

import time

import numpy as np
from contestants import CORES, request, start_daemon, translation
from costs import alternate, seconds_of
from race import spread_over


def timed(work, inputs):
    def measure():
        start = time.perf_counter()
        for each in inputs:
            work(each)
        return time.perf_counter() - start

    return measure


def batched_occlusion(model):
    """All of a sentence's occlusions, and the pass without any, as one batch."""
    import torch
    import transformers

    torch.set_num_threads(CORES)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(model.folder).eval()

    @torch.inference_mode()
    def occlude(reply):
        source, target = (torch.tensor(reply[side]["ids"]) for side in ("source", "target"))
        masks = torch.cat([torch.ones(1, len(source)), 1 - torch.eye(len(source))]).long()
        inputs = torch.cat([torch.tensor([network.config.decoder_start_token_id]), target[:-1]])
        logits = network(
            input_ids=source.expand(len(masks), -1),
            attention_mask=masks,
            decoder_input_ids=inputs.expand(len(masks), -1),
            use_cache=False,
        ).logits
        logprobs = logits[:, range(len(target)), target] - logits.logsumexp(-1)
        return (logprobs[0] - logprobs[1:]).T.numpy()

    return occlude


def inseq_occlusion(model):
    """It replaces a token's embedding where we hide the token, so only its time compares."""
    import inseq

    explainer = inseq.load_model(str(model.folder), "occlusion", device="cpu")

    def occlude(reply):
        return explainer.attribute(
            model.prompt + reply["source"]["text"],
            reply["target"]["text"],
            show_progress=False,
            attribution_args={"perturbations_per_eval": len(reply["source"]["ids"])},
        )

    return occlude


def occlusion_speeds(options, model, daemon):
    pairs = spread_over(options.pairs, max(round(6 * options.scale), 1))
    asked = [request(model, source) | {"target": target, "method": "occlusion"} for source, target in pairs]
    replies = [daemon.post("explain", **fields) for fields in asked]
    batched = batched_occlusion(model)
    np.testing.assert_allclose(replies[0]["source_attribution"], batched(replies[0]), atol=1e-3)
    ours, theirs = alternate(
        options.runs, lambda: seconds_of(daemon, "explain", asked), timed(batched, replies)
    )
    # Inseq takes a pass for each target token, so it gets one run of every third pair.
    slow = timed(inseq_occlusion(model), replies[::3])()
    return {
        "Seconds for a sentence's occlusion": ours / len(asked),
        "Speed of occlusion, over one batch in transformers": theirs / ours,
        "Speed of occlusion, over Inseq's": slow / seconds_of(daemon, "explain", asked[::3]),
    }


def attribution_costs(options, model, daemon):
    lines = [source for source, _ in spread_over(options.pairs, max(round(12 * options.scale), 1))]

    def explaining(method):
        return lambda: seconds_of(
            daemon, "explain", [request(model, line) | {"method": method} for line in lines]
        )

    plain, alti, rollout = alternate(
        options.runs,
        lambda: seconds_of(daemon, "translate", [translation(model, line) for line in lines]),
        explaining("alti"),
        explaining("rollout"),
    )
    return {
        "Time to translate and explain by ALTI+, over a plain translation": alti / plain,
        "Time to translate and explain by rollout, over a plain translation": rollout / plain,
    }


def measure_explanations(options, model):
    with start_daemon(model) as daemon:
        return attribution_costs(options, model, daemon) | occlusion_speeds(options, model, daemon)
