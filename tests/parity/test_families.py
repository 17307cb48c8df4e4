"""Every family, in every form that its files come in."""

import json

import pytest
import torch
import toys
import transformers
from comparison import SEARCHES
from trial import TEXTS, comparing, rewrite


@pytest.mark.parametrize("family", toys.FAMILIES)
def test_family(checkpoint, family):
    with comparing(checkpoint(family), family, direction=-1) as comparison:
        comparison.searches(TEXTS, SEARCHES)
        comparison.constrained(TEXTS[2:5])
        ends = [found[0][-1] for found in comparison.expected(TEXTS, comparison.limit | SEARCHES["greedy"])]
    assert comparison.reference.tokenizer.eos_token_id in ends


def save_legacy(model, folder):
    """As the uploads of 2020 are: every tied tensor under each of its names, sharing one storage."""
    torch.save(model.state_dict(), folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)


FORMS = {
    "float16": lambda model, folder: model.half().save_pretrained(folder),
    "bfloat16": lambda model, folder: model.bfloat16().save_pretrained(folder),
    "shards": lambda model, folder: model.save_pretrained(folder, max_shard_size="60KB"),
    "zip": lambda model, folder: model.save_pretrained(folder, safe_serialization=False),
    "zip-bfloat16-shards": lambda model, folder: model.bfloat16().save_pretrained(
        folder, safe_serialization=False, max_shard_size="30KB"
    ),
    "legacy": save_legacy,
    "legacy-float16": lambda model, folder: save_legacy(model.half(), folder),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("family", toys.FAMILIES)
def test_file_form(checkpoint, copy, family, form):
    folder = copy(family)
    (folder / "model.safetensors").unlink()
    FORMS[form](transformers.AutoModelForSeq2SeqLM.from_pretrained(checkpoint(family)), folder)
    with comparing(folder, family, max_tokens=16) as comparison:
        comparison.searches(TEXTS[:1], {"greedy": SEARCHES["greedy"]})


@pytest.mark.parametrize("family", ["marian", "bart"])
def test_generation_settings_in_config_json(copy, family):
    folder = copy(family)
    settings = json.loads((folder / "generation_config.json").read_text())
    (folder / "generation_config.json").unlink()
    rewrite(folder / "config.json", **settings | {"min_length": 14, "_from_model_config": None})
    with comparing(folder, family) as comparison:
        comparison.searches(TEXTS, {"own settings": {}})
