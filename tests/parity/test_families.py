"""Every family, in every form that its files come in."""

import json
from copy import deepcopy

import pytest
import safetensors.torch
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


TABLES = ("shared.weight", "embed_tokens.weight", "lm_head.weight")


def untie(model, tensors):
    for name in (name.removesuffix(".weight") for name in tensors if name.endswith(TABLES)):
        model.set_submodule(name, deepcopy(model.get_submodule(name)))
    model.load_state_dict(tensors)


@pytest.mark.parametrize("version", ["4.57.6", "5.3.0"])
@pytest.mark.parametrize("family", ["t5", "mt5", "marian", "marian-separate", "nllb", "bart"])
def test_tied_tables_that_are_stored_apart(copy, family, version):
    """Version 5 reads each under its own name, as an untied model would. Version 4 reads the shared one."""
    folder = copy(family)
    torch.manual_seed(0)
    tensors = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).state_dict()
    tensors = {
        name: tensor + 0.05 * torch.randn_like(tensor) * name.endswith(TABLES)
        for name, tensor in tensors.items()
    }
    safetensors.torch.save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    rewrite(folder / "config.json", transformers_version=version)
    with comparing(folder, family, max_tokens=16) as comparison:
        if version.startswith("5"):
            untie(comparison.reference.model, tensors)
        comparison.searches(TEXTS[:1], {"greedy": SEARCHES["greedy"]})
