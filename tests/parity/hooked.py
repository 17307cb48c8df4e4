"""Teacher-forced passes with hooks: of a model in transformers, and of the reference for Firefox's."""

from collections.abc import Callable
from dataclasses import dataclass, field

import attributions
import firefox_reference
import numpy as np
import torch
from reference import Reference
from torch import Tensor

KINDS = ("encoder", "decoder", "cross")
Change = Callable[[Tensor], Tensor]  # of a layer's output, [token][width]


@dataclass
class Changes:
    occluded: list[int] = field(default_factory=list)
    states: dict[tuple[str, int], Change] = field(default_factory=dict)  # by stack and layer
    ablated: tuple[str, int, int] | None = None  # kind, layer and head


@dataclass
class Run:
    distribution: Tensor = field(init=False)  # [step][vocabulary]
    hidden: dict[str, list[Tensor]] = field(default_factory=dict)
    outputs: dict[tuple[str, int], Tensor] = field(default_factory=dict)  # before any final norm
    blocks: dict[str, list[attributions.Block]] = field(default_factory=lambda: {kind: [] for kind in KINDS})

    def logprobs(self, target: list[int]) -> np.ndarray:
        return self.distribution[range(len(target)), target].numpy()

    def change(self, changes: Changes, place: tuple[str, int], output: Tensor) -> Tensor:
        self.outputs[place] = (
            changes.states[place](output[0].clone()) if place in changes.states else output[0]
        )
        return self.outputs[place][None]


def wide(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.detach().double().numpy() for tensor in tensors]


def visible(source: list[int], changes: Changes) -> Tensor:
    return torch.tensor([[position not in changes.occluded for position in range(len(source))]])


class Transformers:
    def __init__(self, reference: Reference, start: int) -> None:
        self.reference, self.model, self.start = reference, reference.model, start
        self.stacks = {"encoder": self.model.get_encoder(), "decoder": self.model.get_decoder()}
        self.norm_before = reference.config.model_type not in ("bart", "marian")

    def layers(self, stack: str) -> list[torch.nn.Module]:
        return list(self.stacks[stack].block if self.reference.is_t5 else self.stacks[stack].layers)

    def sublayers(self, kind: str) -> list[tuple[torch.nn.Module, torch.nn.Module]]:
        """Each layer's attention, and its norm."""
        layers, cross = self.layers("encoder" if kind == "encoder" else "decoder"), kind == "cross"
        if self.reference.is_t5:
            parts = [layer.layer[cross] for layer in layers]
            return [
                (part.EncDecAttention if cross else part.SelfAttention, part.layer_norm) for part in parts
            ]
        name = "encoder_attn" if cross else "self_attn"
        return [(getattr(layer, name), getattr(layer, f"{name}_layer_norm")) for layer in layers]

    def hook(self, run: Run, changes: Changes, seen: dict) -> list[torch.utils.hooks.RemovableHandle]:
        def edit(place):
            def hook(_module, _inputs, output):
                is_tuple = isinstance(output, tuple)
                changed = run.change(changes, place, output[0] if is_tuple else output)
                return (changed, *output[1:]) if is_tuple else changed

            return hook

        def record(module, inputs, output):
            seen[module] = inputs[0][0], output[0]

        hooks = [
            layer.register_forward_hook(edit((stack, index)))
            for stack in self.stacks
            for index, layer in enumerate(self.layers(stack))
        ]
        for attention, norm in (pair for kind in KINDS for pair in self.sublayers(kind)):
            hooks += [
                part.register_forward_hook(record) for part in (*self.reference.projections(attention), norm)
            ]
        if changes.ablated:
            kind, layer, head = changes.ablated
            attention = self.sublayers(kind)[layer][0]
            size = attention.key_value_proj_dim if self.reference.is_t5 else attention.head_dim
            columns = torch.arange(head * size, (head + 1) * size)
            output = self.reference.projections(attention)[3]
            hooks.append(
                output.register_forward_pre_hook(lambda _, inputs: inputs[0].index_fill(-1, columns, 0))
            )
        return hooks

    def block(self, attention, norm, weights: Tensor, seen: dict) -> attributions.Block:
        query, _, value, output = self.reference.projections(attention)
        residual = seen[norm if self.norm_before else query][0]
        bias = 0.0 if output.bias is None else wide(output.bias)[0]
        after = None if self.norm_before else attributions.Norm(*wide(norm.weight, norm.bias), norm.eps)
        return attributions.attention_block(
            *wide(weights, seen[value][1], output.weight, residual), bias, after
        )

    @torch.inference_mode()
    def run(self, source: list[int], target: list[int], changes: Changes | None = None) -> Run:
        """Only a run without changes has its blocks."""
        run, seen = Run(), {}
        hooks = self.hook(run, changes or Changes(), seen)
        outputs = self.model(
            input_ids=torch.tensor([source]),
            attention_mask=visible(source, changes or Changes()).long(),
            decoder_input_ids=torch.tensor([[self.start, *target[:-1]]]),
            output_attentions=True,
            output_hidden_states=True,
            use_cache=False,
        )
        for hook in hooks:
            hook.remove()
        run.distribution = outputs.logits[0].log_softmax(-1)
        run.hidden = {
            stack: [state[0] for state in outputs[f"{stack}_hidden_states"]] for stack in self.stacks
        }
        for kind in () if changes else KINDS:
            for pair, weights in zip(self.sublayers(kind), outputs[f"{kind}_attentions"], strict=True):
                run.blocks[kind].append(self.block(*pair, weights[0], seen))
        return run

    @torch.inference_mode()
    def lens(self, state: Tensor) -> Tensor:
        decoder, config = self.stacks["decoder"], self.reference.config
        norm = getattr(decoder, "final_layer_norm", None) or getattr(decoder, "layer_norm", None)
        state = norm(state) if norm else state
        if self.reference.is_t5 and config.tie_word_embeddings:
            state = state * config.d_model**-0.5
        return (self.model.lm_head(state) + getattr(self.model, "final_logits_bias", 0)).log_softmax(-1)

    @torch.inference_mode()
    def position_bias(self, stack: str, length: int) -> np.ndarray:
        return self.sublayers(stack)[0][0].compute_bias(length, length)[0].numpy()


class Firefox(firefox_reference.Network):
    def __init__(self, folder) -> None:
        network = firefox_reference.load_network(folder)
        super().__init__(network.tensors, network.settings)
        self.now, self.changes = Run(), Changes()

    @staticmethod
    def place(prefix: str) -> tuple[str, int]:
        stack, layer, *_ = prefix.split("_")
        return stack, int(layer[1:]) - 1

    def norm_after(self, prefix: str) -> attributions.Norm:
        return attributions.Norm(
            *wide(*(self.tensors[f"{prefix}_ln_{part}"][0] for part in ("scale", "bias"))), 1e-6
        )

    def linear(self, x: Tensor, prefix: str, letter: str) -> Tensor:
        stack, layer = self.place(prefix)
        kind, ablated = "cross" if stack == "decoder" else stack, self.changes.ablated
        if letter == "o" and ablated and ablated[:2] == (kind, layer):
            x = x.unflatten(-1, (self.heads, -1)).index_fill(-2, torch.tensor(ablated[2]), 0).flatten(-2)
        return super().linear(x, prefix, letter)

    def attend(self, x, memory, seen, prefix, trace):
        output = super().attend(x, memory, seen, prefix, trace)
        self.now.hidden.setdefault("encoder", [x[0]])
        parts = trace.weights[-1][0], self.linear(memory, prefix, "v")[0], self.tensors[f"{prefix}Wo"].T, x[0]
        block = attributions.attention_block(
            *wide(*parts, self.tensors[f"{prefix}bo"][0]), self.norm_after(f"{prefix}Wo")
        )
        self.now.blocks["encoder" if x is memory else "cross"].append(block)
        return output

    def recur(self, x, prefix, cells):
        self.now.hidden.setdefault("decoder", [x[0]])
        parts = wide(self.linear(x, prefix, "f").sigmoid()[0], x[0] @ self.tensors[f"{prefix}W"], x[0])
        self.now.blocks["decoder"].append(
            attributions.recurrent_block(*parts, self.norm_after(f"{prefix}ffn"))
        )
        return super().recur(x, prefix, cells)

    def feed_forward(self, x, prefix):
        output = self.now.change(self.changes, self.place(prefix), super().feed_forward(x, prefix))
        self.now.hidden[self.place(prefix)[0]].append(output[0])
        return output

    def run(self, source: list[int], target: list[int], changes: Changes | None = None) -> Run:
        self.now, self.changes = Run(), changes or Changes()
        logits, *_ = self.force(torch.tensor([source]), visible(source, self.changes), torch.tensor([target]))
        self.now.distribution = logits[0].log_softmax(-1)
        return self.now

    def lens(self, state: Tensor) -> Tensor:
        return (state @ self.embedding("decoder").T + self.tensors["decoder_ff_logit_out_b"]).log_softmax(-1)
