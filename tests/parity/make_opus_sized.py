"""Writes an untrained Marian checkpoint of OPUS-MT's size, with a tokenizer learned from two text files.

python tests/parity/make_opus_sized.py english.txt french.txt FOLDER
"""

import argparse
import tempfile
from pathlib import Path

import torch
import toys
import transformers

VOCABULARY = 59514  # opus-mt-en-fr's


def make_tokenizer(scratch, source, target):
    pieces = ["</s>", "<unk>"]
    for name, path in (("source.spm", source), ("target.spm", target)):
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        pieces += toys.train_pieces(scratch / name, lines, vocab_size=8000, split_digits=False)[3:]
    pieces = list(dict.fromkeys(pieces))
    pieces += [f"▁filler{index}" for index in range(len(pieces), VOCABULARY - 1)] + ["<pad>"]
    vocabulary = toys.write_vocabulary(scratch / "vocab.json", pieces)
    models = (str(scratch / name) for name in ("source.spm", "target.spm"))
    return transformers.MarianTokenizer(*models, vocabulary, source_lang="en", target_lang="fr")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("source", "target", "folder"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tokenizer = make_tokenizer(Path(scratch), options.source, options.target)
        tokenizer.save_pretrained(options.folder)
    # At transformers' default scale, an untrained model attends evenly and repeats one token.
    shape = {"d_model": 512, "max_position_embeddings": 512, "init_std": 0.05}
    for stack in ("encoder", "decoder"):
        shape |= {f"{stack}_layers": 6, f"{stack}_attention_heads": 8, f"{stack}_ffn_dim": 2048}
    torch.manual_seed(0)
    model = transformers.MarianMTModel(toys.marian_config(tokenizer, **shape))
    model.final_logits_bias.normal_(std=0.3)
    model.generation_config.update(**toys.MARIAN_SEARCH, bad_words_ids=[[tokenizer.pad_token_id]])
    model.save_pretrained(options.folder)


if __name__ == "__main__":
    main()
