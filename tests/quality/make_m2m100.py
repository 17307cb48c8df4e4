"""Writes a tiny untrained M2M100 around the published tokenizer, so that all its languages can be sent.

make_m2m100.py PUBLISHED FOLDER

PUBLISHED holds the settings and tokenizer files of facebook/m2m100_418M; its weights are not needed.
"""

import argparse
import shutil
from pathlib import Path

import torch
import transformers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("published", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    shutil.copytree(options.published, options.folder, dirs_exist_ok=True)
    shape = {"d_model": 8}
    for stack in ("encoder", "decoder"):
        shape |= {f"{stack}_layers": 1, f"{stack}_attention_heads": 2, f"{stack}_ffn_dim": 16}
    torch.manual_seed(0)
    config = transformers.M2M100Config.from_pretrained(options.published, **shape)
    model = transformers.M2M100ForConditionalGeneration(config)
    model.generation_config = transformers.GenerationConfig()
    model.save_pretrained(options.folder)
    shutil.copy(options.published / "generation_config.json", options.folder)


if __name__ == "__main__":
    main()
