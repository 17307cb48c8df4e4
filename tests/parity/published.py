"""Compares the daemon with transformers on the settings and tokenizers of published checkpoints.

    python tests/parity/published.py FOLDER TEXT_FILE...

FOLDER holds a folder for each checkpoint, without its weights. Each gets small random ones, and a toy
SentencePiece model if it has none. Every line of the files is tokenised, and a few are translated.
"""

import argparse
import json
import shutil
import sys
import tempfile
import unicodedata
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

import texts
import torch
import toys
import transformers
from compare import default_direction, read_lines
from comparison import SEARCHES, Comparison, Tally
from daemon import Daemon
from reference import Reference, load_tokenizer
from safetensors.torch import save_file
from trial import rewrite

SMALL = {"d_model": 32, "init_std": 0.2, "num_hidden_layers": 2} | {
    f"{stack}_{name}": size
    for stack in ("encoder", "decoder")
    for name, size in (("layers", 2), ("attention_heads", 4), ("ffn_dim", 64))
}
NUL_TEXTS = ["a\0b", "\0" * 9, "a\ufdd0b"]


def add_tokenizer(folder):
    _, pieces = toys.fairseq_pieces(folder)
    config = transformers.AutoConfig.from_pretrained(folder)
    if config.model_type == "m2m_100":
        # As NLLB's published tokenizer.json has them. Without it, transformers puts <mask> first.
        languages = json.loads((folder / "special_tokens_map.json").read_text())["additional_special_tokens"]
        ids = {token: at for at, token in enumerate([*languages, "<mask>"], len(pieces) + 1)}
        (folder / "added_tokens.json").write_text(json.dumps(ids))
    rewrite(folder / "config.json", vocab_size=len(load_tokenizer(folder, config)))


def add_weights(folder):
    """Only the sizes in config.json change."""
    rewrite(folder / "config.json", **SMALL)
    if not [*folder.glob("*.spm"), *folder.glob("*.model")]:
        add_tokenizer(folder)
    torch.manual_seed(0)
    model = transformers.AutoModelForSeq2SeqLM.from_config(transformers.AutoConfig.from_pretrained(folder))
    # A tied tensor is a parameter under its first name only.
    tensors = dict(model.named_parameters()) | dict(model.named_buffers())
    kept = {name: tensors[name] for name in model.state_dict() if name in tensors}
    save_file(kept, folder / "model.safetensors", {"format": "pt"})


def compare(folder, files):
    tally, reference = Tally(), Reference(folder)
    with Daemon([folder]) as daemon:
        comparison = Comparison(daemon, reference, default_direction(daemon, reference), tally, 8, 4)
        comparison.tokens([line for lines in files for line in lines] + NUL_TEXTS)
        comparison.tokens(texts.random_texts(300, seed=0))
        firsts = [lines[0] for lines in files]
        comparison.searches(firsts[:3], SEARCHES)
        targets = [unicodedata.normalize("NFKC", line[:30]).strip() for line in firsts]
        comparison.forced_targets(["A cat."] * len(firsts), targets)
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("files", metavar="TEXT_FILE", type=Path, nargs="+")
    parser.add_argument("--only", default="*", help="a pattern for the checkpoints' names")
    options = parser.parse_args()
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    files, agreed = [read_lines(path) for path in options.files], []
    for config in sorted(options.folder.glob(f"{options.only}/config.json")):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(config.parent, Path(scratch) / config.parent.name))
            add_weights(folder)
            tally = compare(folder, files)
        print(f"== {folder.name}\n{tally}", flush=True)
        agreed.append(not tally.problems())
    if not agreed:
        sys.exit(f"no folder in {options.folder} holds a config.json")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
