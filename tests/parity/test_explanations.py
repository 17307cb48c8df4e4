"""Hidden states, interventions and explanations against passes with hooks. `pytest -s` prints the errors."""

import os
from pathlib import Path

import attributions
import numpy as np
import pytest
import torch
import toy_text
import toys
from daemon import TOY_FIREFOX, TOY_FIREFOX_GZIPPED, Daemon
from hooked import Changes, Firefox, Transformers
from reference import Reference
from test_real_weights import pulled

TOLERANCES = {"hidden": 1e-4, "position bias": 1e-6, "head statistics": 1e-4}  # the others are held to 1e-3
NEWS = "The government said on Monday that it would not raise taxes before the election."


class Trial:
    """One sentence, put to the daemon and to a hooked model."""

    def __init__(self, daemon, hooked, text, **fields):
        self.daemon, self.hooked, self.fields = daemon, hooked, fields | {"guards": False}
        first = daemon.post("attention", text=text, include=[], max_tokens=24, **self.fields)
        self.source, self.target = first["source"]["ids"], first["target"]["ids"]
        self.fields |= {"source_ids": self.source, "target_ids": self.target}
        self.plain = hooked.run(self.source, self.target)
        self.errors = {}

    def measure(self, name, ours, theirs, relative=False):
        ours, theirs = np.asarray(ours), np.asarray(theirs)
        assert ours.shape == theirs.shape, name
        error = np.abs(ours - theirs).max() / (np.abs(theirs).max() if relative else 1)
        assert error <= TOLERANCES.get(name, 1e-3), name
        self.errors[name] = max(self.errors.get(name, 0), error)

    def changed(self, **changes):
        return self.hooked.run(self.source, self.target, Changes(**changes))

    def captures(self):
        include = ["encoder_hidden", "decoder_hidden", "lens"]
        reply, tensors = self.daemon.tensors("attention", include=include, **self.fields)
        for stack, states in self.plain.hidden.items():
            for ours, theirs in zip(tensors[f"{stack}_hidden"], states, strict=True):
                self.measure("hidden", ours, theirs, relative=True)
        for layer in reply["layers"]:
            theirs = self.hooked.lens(self.plain.outputs["decoder", layer])
            for step, row in zip(reply["steps"], theirs, strict=True):
                lens = step["lens"][layer]
                ours = [lens["logprob"], lens["logprob"], lens["written_logprob"]]
                self.measure("lens", ours, [row.max(), row[lens["id"]], row[step["id"]]])

    def position_bias(self):
        for stack, ids in (("encoder", self.source), ("decoder", self.target)):
            name = f"{stack}_position_bias"
            theirs = self.hooked.position_bias(stack, len(ids))
            for layer in self.daemon.tensors("attention", include=[name], **self.fields)[1][name]:
                self.measure("position bias", layer, np.tril(theirs) if stack == "decoder" else theirs)

    def edit(self, name, edits, **changes):
        ours = self.daemon.post("attention", edits=edits, include=[], **self.fields)["target"]["logprobs"]
        run = self.changed(**changes)
        self.measure(name, ours, run.logprobs(self.target))
        assert (run.distribution - self.plain.distribution).abs().max() > 1e-3, f"{edits} changes nothing"

    def states(self, stack):
        other = {"source_ids": [*self.source[-2::-1], self.source[-1]], "target_ids": self.target[::-1]}
        donor = self.hooked.run(*other.values())
        last = len(self.plain.hidden[stack]) - 2
        places = {"positions" if stack == "encoder" else "steps": [2, 1]}
        for layer in (0, last):
            there = self.plain.outputs[stack, layer]
            rows = there.std() * torch.randn(
                2, there.shape[1], generator=torch.Generator().manual_seed(layer)
            )
            effects = [
                ("patching", {"from": other}, donor.outputs[stack, layer][[2, 1]]),
                ("states", {"set": rows.tolist()}, rows),
                ("states", {"add": rows[0].tolist()}, there[[2, 1]] + rows[0]),
                ("states", {"scale": -0.5}, there[[2, 1]] * -0.5),
            ]
            for name, effect, values in effects:
                edit = {"state": stack, "layers": [layer - last - 1]} | places | effect
                changed = there.index_copy(0, torch.tensor([2, 1]), values)
                self.edit(name, [edit], states={(stack, layer): lambda _, changed=changed: changed})

    def occlusion(self):
        self.edit("occlusion", [{"occlude": [0]}, {"occlude": [2]}], occluded=[0, 2])
        contrast = self.daemon.post(
            "attention", include=[], **self.fields | {"target_ids": self.target[::-1]}
        )
        ours = self.daemon.post(
            "explain", method="occlusion", contrast=contrast["target"]["text"], **self.fields
        )
        runs = [self.changed(occluded=[position]) for position in range(len(self.source))]
        theirs = [self.plain.logprobs(self.target) - run.logprobs(self.target) for run in runs]
        self.measure("occlusion", ours["source_attribution"], np.transpose(theirs))
        step, rival = ours["contrast"]["step"], ours["contrast"]["id"]
        plain, *odds = (
            run.distribution[step, self.target[step]] - run.distribution[step, rival]
            for run in (self.plain, *runs)
        )
        self.measure("contrast", ours["contrast_attribution"], [plain - each for each in odds])

    def attributions(self):
        blocks = self.plain.blocks
        ours = self.daemon.post("explain", **self.fields)
        source, prefix = attributions.alti(**blocks)
        self.measure("alti", ours["source_attribution"], source)
        self.measure("alti", ours["prefix_attribution"], prefix)
        self.measure("alti", ours["source_share"], source.sum(1))
        ours = self.daemon.post("explain", method="rollout", **self.fields)
        self.measure(
            "rollout", ours["source_attribution"], attributions.rollout(blocks["encoder"], blocks["cross"])
        )

    def heads(self):
        ours = self.daemon.post("heads", **self.fields)
        for kind, blocks in self.plain.blocks.items():
            if blocks[0].weights is None:
                assert kind not in ours
                continue
            weights = np.array([block.weights for block in blocks])
            entropy = -(weights * np.log2(np.maximum(weights, 1e-300))).sum(-1)
            self.measure("head statistics", ours[kind]["entropy"], entropy.mean(-1))
            self.measure("head statistics", ours[kind]["max_weight"], weights.max(-1).mean(-1))
            for layer, head in ((0, 1), (len(blocks) - 1, 0)):
                fall = self.plain.logprobs(self.target) - self.changed(ablated=(kind, layer, head)).logprobs(
                    self.target
                )
                self.measure("importance", ours[kind]["importance"][layer][head], fall.mean())

    def everything(self, name, heads=True):
        self.captures()
        self.states("encoder")
        self.states("decoder")
        self.occlusion()
        self.attributions()
        if heads:
            self.heads()
        if isinstance(self.hooked, Transformers) and self.hooked.reference.is_t5:
            self.position_bias()
        print(f"\n{name}:", ", ".join(f"{name} {error:.1e}" for name, error in self.errors.items()))


def try_transformers(model, text, direction, **options):
    reference = Reference(model)
    hooked = Transformers(reference, reference.frame(*direction).start)
    with Daemon([model]) as daemon:
        trial = Trial(daemon, hooked, text, source_lang=direction[0], target_lang=direction[1])
        trial.everything(Path(model).name, **options)


def try_firefox(folder, text):
    with Daemon([folder], "--precision", "float32") as daemon:
        Trial(daemon, Firefox(folder), text).everything(folder.name)


@pytest.mark.parametrize("family", toys.FAMILIES)
def test_family(checkpoint, family):
    text = toy_text.sentences(1, seed=9)[0]["en"]
    try_transformers(checkpoint(family), text, toys.FAMILIES[family].directions[-1])


def test_t5_small():
    try_transformers(pulled("google-t5/t5-small"), NEWS, ("en", "de"), heads=False)


@pytest.mark.parametrize(("folder", "language"), [(TOY_FIREFOX, "fr"), (TOY_FIREFOX_GZIPPED, "en")])
def test_firefox_family(folder, language):
    try_firefox(folder, toy_text.sentences(1, seed=9)[0][language])


def test_a_published_firefox_model():
    if not (folder := os.environ.get("SEARCHLIGHT_FIREFOX_MODELS")):
        pytest.skip("SEARCHLIGHT_FIREFOX_MODELS names no folder of Firefox's models")
    try_firefox(Path(folder) / "en-pt", NEWS)
