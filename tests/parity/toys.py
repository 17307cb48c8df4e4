"""Small checkpoints of every family, written by transformers with its own tokenizer classes.

Each is trained briefly on toy_text, so that its searches end by themselves.
"""

import io
import json
import random
import string
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import sentencepiece
import tokenizers
import torch
import toy_text
import transformers
from reference import Frame

ALPHABET = string.ascii_letters + string.digits + ".,!?:;'\"-()"
PREFIXES = {"fr": "translate English to French: ", "de": "translate English to German: "}


def corpus(*languages):
    return [sentence[code] for sentence in toy_text.sentences(600, seed=1) for code in languages]


def train_pieces(path, lines, **options):
    model = io.BytesIO()
    settings = {"vocab_size": 200, "character_coverage": 1.0, "split_digits": True} | options
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*lines, ALPHABET]),
        model_writer=model,
        hard_vocab_limit=False,
        num_threads=1,
        minloglevel=2,
        **settings,
    )
    path.write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [processor.id_to_piece(index) for index in range(len(processor))]


def write_vocabulary(path, pieces):
    path.write_text(json.dumps({piece: index for index, piece in enumerate(dict.fromkeys(pieces))}))
    return str(path)


def t5_tokenizer(scratch, extra_ids=4, byte_fallback=False, **options):
    lines = corpus("en", "fr", "de") + list(PREFIXES.values()) * 50
    ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    size = 200 + 256 * byte_fallback
    train_pieces(scratch / "spiece.model", lines, vocab_size=size, byte_fallback=byte_fallback, **ids)
    return transformers.T5Tokenizer(
        str(scratch / "spiece.model"), extra_ids=extra_ids, **{"legacy": True} | options
    )


def marian_tokenizer(scratch, targets=("fr",), separate=False):
    source = train_pieces(scratch / "source.spm", corpus("en"))[3:]
    target = train_pieces(scratch / "target.spm", corpus(*targets))[3:]
    codes = [f">>{code}<<" for code in targets if len(targets) > 1]
    if separate:
        special = ["</s>", "<unk>", "<pad>"]
        vocabulary = write_vocabulary(scratch / "vocab.json", special + codes + source)
        other = write_vocabulary(scratch / "target_vocab.json", special + target)
    else:
        shared = ["</s>", "<unk>", *codes, *sorted(source + target), "<pad>"]
        vocabulary, other = write_vocabulary(scratch / "vocab.json", shared), None
    return transformers.MarianTokenizer(
        str(scratch / "source.spm"),
        str(scratch / "target.spm"),
        vocabulary,
        other,
        source_lang="en",
        target_lang="+".join(targets),
        separate_vocabs=separate,
    )


def fairseq_pieces(scratch):
    path = scratch / "sentencepiece.bpe.model"
    return str(path), train_pieces(path, corpus("en", "fr", "de"), model_type="bpe", vocab_size=320)


def m2m100_tokenizer(scratch):
    path, pieces = fairseq_pieces(scratch)
    vocabulary = write_vocabulary(
        scratch / "vocab.json", ["<s>", "<pad>", "</s>", "<unk>", *sorted(pieces[3:])]
    )
    codes = transformers.models.m2m_100.tokenization_m2m_100.FAIRSEQ_LANGUAGE_CODES["m2m100"]
    tokenizer = transformers.M2M100Tokenizer(vocabulary, path)
    tokenizer.add_special_tokens({"additional_special_tokens": [f"__{code}__" for code in codes]})
    return tokenizer


def fairseq_tokenizer(name, **options):
    return lambda scratch: getattr(transformers, name)(fairseq_pieces(scratch)[0], **options)


def bart_tokenizer(scratch):
    trainer = tokenizers.ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    trainer.train_from_iterator(corpus("en", "fr"), 440, show_progress=False, special_tokens=special)
    return transformers.BartTokenizerFast(*trainer.save_model(str(scratch)))


def t5_config(tokenizer, kind=transformers.T5Config, tasks=True, **options):
    prefixes = {f"translation_en_to_{code}": {"prefix": prefix} for code, prefix in PREFIXES.items()}
    shape = {"d_model": 32, "d_kv": 12, "d_ff": 64, "num_layers": 2, "num_heads": 4}
    return kind(
        vocab_size=len(tokenizer) + 3,
        dropout_rate=0.0,
        decoder_start_token_id=0,
        task_specific_params=prefixes if tasks else None,
        **shape | options,
    )


def bart_like_config(kind, tokenizer, **options):
    shape = {"d_model": 32, "max_position_embeddings": 256, "vocab_size": len(tokenizer), "init_std": 0.1}
    for stack in ("encoder", "decoder"):
        shape |= {f"{stack}_layers": 2, f"{stack}_attention_heads": 4, f"{stack}_ffn_dim": 64}
        shape[f"{stack}_layerdrop"] = 0.0
    return kind(dropout=0.0, attention_dropout=0.0, **shape | options)


def marian_config(tokenizer, **options):
    pad = tokenizer.pad_token_id
    settings = {"activation_function": "swish", "scale_embedding": True}
    if tokenizer.separate_vocabs:
        # transformers gives both embeddings vocab_size rows, whatever decoder_vocab_size says.
        size = max(len(tokenizer.encoder), len(tokenizer.target_encoder))
        settings |= {
            "share_encoder_decoder_embeddings": False,
            "vocab_size": size,
            "decoder_vocab_size": size,
        }
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0, "forced_eos_token_id": 0}
    return bart_like_config(transformers.MarianConfig, tokenizer, **ids | settings | options)


def m2m100_config(tokenizer):
    return bart_like_config(transformers.M2M100Config, tokenizer, vocab_size=len(tokenizer) + 8)


def mbart_config(tokenizer, **options):
    return bart_like_config(transformers.MBartConfig, tokenizer, scale_embedding=True, **options)


@dataclass(frozen=True)
class Family:
    tokenizer: object  # scratch folder -> tokenizer
    config: object  # tokenizer -> config
    directions: tuple = (("en", "fr"), ("en", "de"))
    generation: dict = field(default_factory=dict)


UNDIRECTED = ((None, None),)
NLLB_CODES = (("eng_Latn", "fra_Latn"), ("eng_Latn", "deu_Latn"))
MBART_CODES = (("en_XX", "fr_XX"), ("en_XX", "de_DE"))
MARIAN_SEARCH = {"num_beams": 4, "max_length": 64, "renormalize_logits": True}
GATED = {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
FAMILIES = {
    "t5": Family(lambda scratch: t5_tokenizer(scratch, clean_up_tokenization_spaces=True), t5_config),
    "t5-v1.1": Family(
        lambda scratch: t5_tokenizer(scratch, legacy=False),
        lambda tokenizer: t5_config(tokenizer, tasks=False, num_layers=3, num_decoder_layers=2, **GATED),
        UNDIRECTED,
    ),
    "mt5": Family(
        lambda scratch: t5_tokenizer(scratch, extra_ids=0, byte_fallback=True),
        lambda tokenizer: t5_config(tokenizer, transformers.MT5Config, tasks=False, num_heads=3, **GATED),
        UNDIRECTED,
    ),
    "marian": Family(marian_tokenizer, marian_config, (("en", "fr"),), MARIAN_SEARCH),
    "marian-targets": Family(
        lambda scratch: marian_tokenizer(scratch, ("fr", "de")),
        lambda tokenizer: marian_config(tokenizer, activation_function="relu", encoder_layers=3),
        generation=MARIAN_SEARCH,
    ),
    "marian-separate": Family(
        lambda scratch: marian_tokenizer(scratch, separate=True),
        marian_config,
        (("en", "fr"),),
        MARIAN_SEARCH,
    ),
    "m2m100": Family(m2m100_tokenizer, m2m100_config, generation={"num_beams": 5, "early_stopping": True}),
    "nllb": Family(fairseq_tokenizer("NllbTokenizer"), m2m100_config, NLLB_CODES),
    "nllb-legacy": Family(
        fairseq_tokenizer("NllbTokenizer", legacy_behaviour=True), m2m100_config, NLLB_CODES
    ),
    "mbart": Family(fairseq_tokenizer("MBartTokenizer"), mbart_config, MBART_CODES),
    "mbart50": Family(
        fairseq_tokenizer("MBart50Tokenizer"),
        lambda tokenizer: mbart_config(tokenizer, decoder_start_token_id=2, activation_function="relu"),
        MBART_CODES,
    ),
    "bart": Family(
        bart_tokenizer,
        lambda tokenizer: bart_like_config(transformers.BartConfig, tokenizer, decoder_layers=1),
        UNDIRECTED,
        {"forced_bos_token_id": 0, "num_beams": 4, "no_repeat_ngram_size": 3, "max_length": 40},
    ),
}


def padded(rows, filler):
    return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, filler)


def lessons(model, tokenizer, directions, count):
    """(source ids, decoder inputs, labels). A tenth have noise in the source, so that any text ends."""
    rng = random.Random(2)
    frames = [Frame(tokenizer, model.config, model.generation_config, *pair) for pair in directions]
    for sentence in toy_text.sentences(count, seed=3):
        frame, words = rng.choice(frames), sentence["en"].split()
        if rng.random() < 0.1:
            words.insert(
                rng.randrange(len(words)), "".join(rng.choices(ALPHABET + " ☃", k=rng.randrange(12)))
            )
        target = frame.target_ids(sentence["de" if (frame.target or "").startswith("de") else "fr"])
        yield frame.source_ids(" ".join(words)), [frame.start, *target[:-1]], target


def train(model, tokenizer, directions, steps, batch=32):
    examples = list(lessons(model, tokenizer, directions, min(steps * batch, 8000)))
    optimizer = torch.optim.AdamW(model.parameters(), foreach=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 8e-3, total_steps=steps, pct_start=0.15)
    rng = random.Random(4)
    for _ in range(steps):
        sources, inputs, labels = zip(*rng.sample(examples, batch), strict=True)
        logits = model(
            input_ids=padded(sources, tokenizer.pad_token_id),
            attention_mask=padded([[1] * len(source) for source in sources], 0),
            decoder_input_ids=padded(inputs, tokenizer.pad_token_id),
            use_cache=False,
        ).logits
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(logits.flatten(0, 1), padded(labels, -100).flatten()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()


def build(family, folder, steps):
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        tokenizer = family.tokenizer(Path(scratch))
        tokenizer.save_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_config(family.config(tokenizer))
    model.generation_config.update(**family.generation)
    if model.config.model_type == "marian":
        model.generation_config.bad_words_ids = [[tokenizer.pad_token_id]]
    if hasattr(model, "final_logits_bias"):
        model.final_logits_bias.normal_(std=0.3)  # never trained, and zeros would hide it if it were ignored
    train(model, tokenizer, family.directions, steps)
    model.save_pretrained(folder)
