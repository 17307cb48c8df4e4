"""Token ids, spans and decoded text against transformers' own tokenizer classes."""

import json
import random

import pytest
import texts
import toys
import transformers
from comparison import trimmed
from trial import comparing, rewrite

AWKWARD = texts.SENTENCES + texts.random_texts(500, seed=1) + ["東" * 3000 + " a " + "京" * 2000 + "x"]
ADDED = ["searchlight", "search", "<br>", "東京", transformers.AddedToken("[x]", lstrip=True, rstrip=True)]


def check_decoding(comparison):
    """Random ids reach what no search does: stray bytes, special tokens, spaces at either end."""
    reference, rng = comparison.reference, random.Random(2)
    tokenizer = reference.tokenizer
    size = len(getattr(tokenizer, "target_encoder", tokenizer))
    # transformers writes Marian's >>xx<< out; the daemon writes no language token.
    ids = [i for i in range(size) if not tokenizer.convert_ids_to_tokens(i).startswith(">>")]
    ids.remove(tokenizer.eos_token_id)
    targets = [rng.choices(ids, k=rng.randint(1, 8)) for _ in range(100)]
    targets += [comparison.frame.target_ids(text)[:30] for text in AWKWARD[:100]]
    for target in targets:
        reply = comparison.daemon.post(
            "attention", text="a", target_ids=target, include=[], guards=False, **comparison.languages
        )
        comparison.check_text(str(target), reply["target"])


@pytest.mark.parametrize("family", toys.FAMILIES)
def test_ids_and_text(checkpoint, family):
    with comparing(checkpoint(family), family) as comparison:
        comparison.tokens(AWKWARD)
        check_decoding(comparison)


@pytest.mark.parametrize("family", ["m2m100", "nllb", "mbart", "mbart50"])
def test_every_language_token(checkpoint, family):
    with comparing(checkpoint(family), family) as comparison:
        tokenizer = comparison.reference.tokenizer
        for code in (token.strip("_") for token in tokenizer.additional_special_tokens):
            if code != comparison.frame.target:
                comparison.frame.source = comparison.languages["source_lang"] = code
                comparison.tokens(["a"])
        assert comparison.tally.tried["token ids"] >= 24


def as_published(folder):
    """Older checkpoints name no added tokens in their settings: the ids follow from the vocabulary."""
    rewrite(folder / "tokenizer_config.json", drop=["added_tokens_decoder"])
    (folder / "added_tokens.json").unlink(missing_ok=True)


def only_vocabulary_and_merges(folder):
    for name in ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"):
        (folder / name).unlink()


def only_tokenizer_json(folder):
    for name in ("vocab.json", "merges.txt", "tokenizer_config.json", "special_tokens_map.json"):
        (folder / name).unlink()


def merges_as_strings(folder):
    model = json.loads((folder / "tokenizer.json").read_text())["model"]
    rewrite(folder / "tokenizer.json", model=model | {"merges": [" ".join(pair) for pair in model["merges"]]})


def prefix_space(folder):
    rewrite(folder / "tokenizer_config.json", add_prefix_space=True, clean_up_tokenization_spaces=True)


@pytest.mark.parametrize(
    ("family", "change"),
    [(family, as_published) for family in ("t5", "marian-targets", "m2m100", "mbart", "mbart50")]
    + [
        ("bart", form)
        for form in (only_vocabulary_and_merges, only_tokenizer_json, merges_as_strings, prefix_space)
    ],
)
def test_file_form(copy, family, change):
    folder = copy(family)
    change(folder)
    with comparing(folder, family) as comparison:
        comparison.tokens(AWKWARD)
        check_decoding(comparison)


@pytest.mark.parametrize("family", ["t5", "nllb", "mbart50"])
def test_tokenizer_json_alone_gives_the_ids_of_the_model_it_was_made_from(checkpoint, copy, family):
    folder = copy(family)
    transformers.AutoTokenizer.from_pretrained(folder, use_fast=True).save_pretrained(folder)
    next(folder.glob("*.model")).unlink()
    with comparing(folder, family, original=checkpoint(family)) as comparison:
        comparison.tokens(AWKWARD)
        check_decoding(comparison)


@pytest.mark.parametrize("family", ["t5", "marian", "nllb", "bart"])
def test_words_added_by_fine_tuning(copy, family):
    folder = copy(family)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, use_fast=family == "bart")
    tokenizer.add_tokens(ADDED)
    tokenizer.save_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    model.save_pretrained(folder)
    rng, parts = random.Random(3), [*map(str, ADDED), " ", "  ", "red", "s", "searchl", "é"]
    with comparing(folder, family) as comparison:
        comparison.reference.tokenizer.split_special_tokens = False  # or it would skip added words too
        comparison.tokens(["".join(rng.choices(parts, k=rng.randint(1, 8))) + "." for _ in range(300)])


def test_byte_level_spans(checkpoint):
    with comparing(checkpoint("bart"), "bart") as comparison:
        for text, reply in zip(
            AWKWARD, comparison.daemon.post("tokenize", text=AWKWARD, guards=False), strict=True
        ):
            offsets = comparison.reference.tokenizer(text, return_offsets_mapping=True).offset_mapping
            theirs = [trimmed(text[start:end]) for start, end in offsets[1:-1]]
            ours = [trimmed(text[start:end]) for start, end in reply["source"]["spans"][1:-1]]
            comparison.tally.expect("spans", text, ours, theirs)
