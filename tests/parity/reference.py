"""What transformers makes of a checkpoint, in float32: token ids, searches, and a teacher-forced trace."""

import hashlib
import json
import os
from functools import cached_property
from pathlib import Path

import torch
import transformers

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "searchlight" / "parity"
BATCH_ROWS = 64  # sequences times beams in one call of generate()


def load_tokenizer(source, config, **options):
    """The SentencePiece class, or for BART the fast one. Special tokens typed as text stay text."""
    return transformers.AutoTokenizer.from_pretrained(
        source, use_fast=config.model_type == "bart", split_special_tokens=True, **options
    )


class Frame:
    """One direction of a model, set up as its model card would. Languages are in the model's own codes."""

    def __init__(self, tokenizer, config, generation, source=None, target=None):
        self.tokenizer, self.source, self.target = tokenizer, source, target
        self.prompt, self.start = "", generation.decoder_start_token_id
        self.first = generation.forced_bos_token_id
        self.multilingual = hasattr(tokenizer, "set_src_lang_special_tokens")
        if self.multilingual:
            m2m100 = isinstance(tokenizer, transformers.M2M100Tokenizer)
            language = tokenizer.get_lang_id(target) if m2m100 else tokenizer.convert_tokens_to_ids(target)
            if isinstance(tokenizer, transformers.MBartTokenizer):
                self.start = language
            else:
                self.first = language
        elif config.model_type == "marian":
            self.prompt = f">>{target}<< " if f">>{target}<<" in tokenizer.encoder else ""
        elif target:
            self.prompt = config.task_specific_params[f"translation_{source or 'en'}_to_{target}"]["prefix"]

    def source_ids(self, text):
        if self.multilingual:
            self.tokenizer.src_lang, self.tokenizer.tgt_lang = self.source, self.target
        return self.tokenizer(self.prompt + text).input_ids

    def prefix_ids(self, text):
        if self.multilingual:
            self.tokenizer.src_lang, self.tokenizer.tgt_lang = self.source, self.target
        ids = self.tokenizer(text_target=text, add_special_tokens=False).input_ids
        return ids if self.first is None else [self.first, *ids]

    def target_ids(self, text):
        return [*self.prefix_ids(text), self.tokenizer.eos_token_id]


class Reference:
    def __init__(self, model):
        name, _, revision = (model, "", "") if Path(model).is_dir() else str(model).partition("@")
        self.name, self.where = str(name), {"revision": revision or None}
        self.config = transformers.AutoConfig.from_pretrained(self.name, **self.where)
        self.tokenizer = load_tokenizer(self.name, self.config, **self.where)
        self.is_t5 = self.config.model_type in ("t5", "mt5")

    @cached_property
    def model(self):
        return transformers.AutoModelForSeq2SeqLM.from_pretrained(
            self.name, dtype=torch.float32, attn_implementation="eager", **self.where
        ).eval()

    def frame(self, source=None, target=None):
        return Frame(self.tokenizer, self.config, self.model.generation_config, source, target)

    @cached_property
    def identity(self):
        digest = hashlib.sha256(f"{transformers.__version__} {torch.__version__}".encode())
        digest.update(self.model.generation_config.to_json_string().encode())
        digest.update(self.config.to_json_string().encode())
        for tensor in self.model.state_dict().values():
            digest.update(tensor.contiguous().numpy().data)
        return digest.hexdigest()

    def search(self, frame, sources, prefix=(), **options):
        """For each source, its hypotheses as ids without the start token. Kept on disk between runs."""
        key = json.dumps([self.identity, frame.start, frame.first, sources, prefix, options], sort_keys=True)
        path = CACHE / "searches" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
        if path.exists():
            return json.loads(path.read_text())
        found = self.search_in_batches(frame, sources, prefix, options)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps(found))
        partial.rename(path)
        return found

    def search_in_batches(self, frame, sources, prefix, options):
        beams = options.get("num_beams", self.model.generation_config.num_beams)
        size = max(1, min(16, BATCH_ROWS // beams, 1024 // max(map(len, sources))))
        order = sorted(range(len(sources)), key=lambda index: len(sources[index]))
        found = {}
        for at in range(0, len(order), size):
            batch = order[at : at + size]
            hypotheses = self.generate(frame, [sources[index] for index in batch], prefix, options)
            each = len(hypotheses) // len(batch)
            found |= {index: hypotheses[row * each : (row + 1) * each] for row, index in enumerate(batch)}
        return [found[index] for index in range(len(sources))]

    @torch.inference_mode()
    def run(self, frame, sources, prefix, options):
        longest, pad = max(map(len, sources)), self.tokenizer.pad_token_id
        return self.model.generate(
            input_ids=torch.tensor([ids + [pad] * (longest - len(ids)) for ids in sources]),
            attention_mask=torch.tensor([[1] * len(ids) + [0] * (longest - len(ids)) for ids in sources]),
            decoder_input_ids=torch.tensor([[frame.start, *prefix]] * len(sources)),
            decoder_start_token_id=frame.start,
            forced_bos_token_id=frame.first,
            return_dict_in_generate=True,
            **options,
        )

    def generate(self, frame, sources, prefix, options):
        rows, end = (
            self.run(frame, sources, prefix, options).sequences[:, 1:].tolist(),
            self.tokenizer.eos_token_id,
        )
        return [row[: row.index(end) + 1] if end in row else row for row in rows]

    def projections(self, attention):
        names = ("q", "k", "v", "o") if self.is_t5 else ("q_proj", "k_proj", "v_proj", "out_proj")
        return [getattr(attention, name) for name in names]

    def attention_modules(self):
        """Cross-attention and the encoder's self-attention, each by layer."""
        encoder, decoder = self.model.get_encoder(), self.model.get_decoder()
        if self.is_t5:
            return (
                [block.layer[1].EncDecAttention for block in decoder.block],
                [block.layer[0].SelfAttention for block in encoder.block],
            )
        return [layer.encoder_attn for layer in decoder.layers], [layer.self_attn for layer in encoder.layers]

    def observe(self, frame, source, target):
        """One teacher-forced pass: its outputs, and what went into and out of each projection."""
        seen = {}

        def record(module, inputs, output):
            seen[module] = (inputs[0][0], output[0])

        modules = [module for stack in self.attention_modules() for module in stack]
        hooks = [
            part.register_forward_hook(record) for module in modules for part in self.projections(module)
        ]
        outputs = self.model(
            input_ids=torch.tensor([source]),
            decoder_input_ids=torch.tensor([[frame.start, *target[:-1]]]),
            output_attentions=True,
            use_cache=False,
        )
        for hook in hooks:
            hook.remove()
        return outputs, seen

    @torch.inference_mode()
    def trace(self, frame, source, target):
        """Every number that the daemon can report, under its `include` name, as [layer][head][step][...]."""
        outputs, seen = self.observe(frame, source, target)
        cross, encoder = self.attention_modules()

        def by_head(modules, part, heads, side=1):
            rows = torch.stack([seen[self.projections(module)[part]][side] for module in modules])
            return rows.unflatten(-1, (heads, -1)).transpose(1, 2)

        weights, encoder_weights = torch.cat(outputs.cross_attentions), torch.cat(outputs.encoder_attentions)
        heads, encoder_heads = weights.shape[1], encoder_weights.shape[1]
        query, keys, values = (by_head(cross, part, heads) for part in range(3))
        distribution = outputs.logits[0].log_softmax(-1)
        tensors = {
            "distribution": distribution,
            "logprobs": distribution[range(len(target)), target],
            "weights": weights,
            "scores": query @ keys.mT * (1.0 if self.is_t5 else query.shape[-1] ** -0.5),
            "entropy": torch.special.entr(weights).sum(-1) / torch.tensor(2.0).log(),
            "query": query,
            "keys": keys,
            "values": values,
            "context": by_head(cross, 3, heads, side=0),
            "contributions": weights * self.projected_lengths(values)[:, :, None],
            "decoder_weights": torch.cat(outputs.decoder_attentions),
            "encoder_weights": encoder_weights,
            "encoder_queries": by_head(encoder, 0, encoder_heads),
            "encoder_keys": by_head(encoder, 1, encoder_heads),
            "encoder_values": by_head(encoder, 2, encoder_heads),
            "encoder_states": outputs.encoder_last_hidden_state[0],
        }
        return {name: tensor.contiguous().numpy() for name, tensor in tensors.items()}

    def projected_lengths(self, values):
        """[layer][head][source]: the length of each value after its head's part of the output projection."""
        outputs = (self.projections(module)[3].weight for module in self.attention_modules()[0])
        return torch.stack(
            [
                (layer @ output.T.unflatten(0, (len(layer), -1))).norm(dim=-1)
                for layer, output in zip(values, outputs, strict=True)
            ]
        )
