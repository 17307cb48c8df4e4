"""Write and read the folder that the daemon serves. docs/recurrent.md describes it."""

import json
from dataclasses import asdict, fields
from pathlib import Path

import safetensors.torch
from corpus import END, START
from network import Network, Shape

FORMAT_VERSION = 1


def replace_file(path: Path, content: bytes) -> None:
    """Write beside the file and rename, so that an interruption leaves the old one whole."""
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(content)
    partial.replace(path)


def save(folder: Path, network: Network, vocabulary: bytes, languages: tuple[str, str]) -> None:
    """Write config.json, the weights in float16 and the SentencePiece model."""
    config = {
        "model_type": "searchlight-recurrent",
        "format_version": FORMAT_VERSION,
        "source_lang": languages[0],
        "target_lang": languages[1],
        **asdict(network.shape),
        "decoder_start_token_id": START,
        "eos_token_id": END,
        "num_beams": 5,
        "length_penalty": 1.0,
    }
    tensors = {name: tensor.half() for name, tensor in network.state_dict().items()}
    replace_file(folder / "spiece.model", vocabulary)
    replace_file(folder / "model.safetensors", safetensors.torch.save(tensors))
    replace_file(folder / "config.json", (json.dumps(config, indent=2) + "\n").encode())


def load(folder: Path) -> Network:
    """Return the network of a saved folder, in float32 and ready to translate."""
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    network = Network(Shape(**{field.name: config[field.name] for field in fields(Shape)}))
    network.load_state_dict(safetensors.torch.load_file(folder / "model.safetensors"))
    return network.eval()
