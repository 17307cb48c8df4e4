"""When the daemon and transformers write different tokens: by how little did transformers decide?"""

import torch

NEAR = 1e-3  # the tolerance on log-probabilities


def greedy_margin(scores, ours, theirs):
    """Between the two tokens at the first step that differs."""
    for step, (one, other) in enumerate(zip(ours, theirs, strict=False)):
        if one != other:
            return abs(float(scores[step][0, one] - scores[step][0, other]))
    return torch.inf


def beam_margin(scores, end, length_penalty, ours, theirs):
    """The least of: the gap at the beam's edge, where either sequence stood on it, and the final gap."""
    width, vocabulary = scores[0].shape
    beams, running = [()] * width, torch.tensor([0.0] + [-1e9] * (width - 1))
    margins, finals = [torch.inf], {}
    for step, table in enumerate(scores, 1):
        top = (table + running[:, None]).flatten().topk(2 * width + 1)
        ranked = [
            (beams[index // vocabulary] + (index % vocabulary,), total)
            for total, index in zip(top.values.tolist(), top.indices.tolist(), strict=True)
        ]
        going = [candidate for candidate in ranked if candidate[0][-1] != end]
        for edge in (ranked[width - 1 : width + 1], going[width - 1 : width + 1]):
            if ours[:step] != theirs[:step] and any(ids in (ours[:step], theirs[:step]) for ids, _ in edge):
                margins.append(edge[0][1] - edge[1][1])
        finals |= {ids: total / step**length_penalty for ids, total in ranked if ids in (ours, theirs)}
        beams = [ids for ids, _ in going[:width]]
        running = torch.tensor([total for _, total in going[:width]])
    if len(finals) == 2:
        margins.append(abs(finals[ours] - finals[theirs]))
    return min(margins)


def margin(reference, frame, source, prefix, options, ours, theirs):
    scores = reference.run(frame, [source], prefix, options | {"output_scores": True}).scores
    ours, theirs = tuple(ours[len(prefix) :]), tuple(theirs[len(prefix) :])
    if len(scores[0]) == 1:
        return greedy_margin(scores, ours, theirs)
    penalty = options.get("length_penalty", reference.model.generation_config.length_penalty)
    return beam_margin(scores, reference.tokenizer.eos_token_id, penalty, ours, theirs)
