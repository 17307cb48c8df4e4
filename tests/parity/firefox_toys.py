"""Models in the form of Firefox's, with random weights or briefly trained on toy_text.

    python tests/parity/firefox_toys.py

rewrites tests/fixtures/toy-firefox-fr-en and toy-firefox-en-de. Other tests rely on what those two say.
"""

import gzip
import random
import shutil
import string
from dataclasses import dataclass
from pathlib import Path

import torch
import toy_text
import yaml
from firefox_reference import END, Network, batch_of, load_vocabulary, marian_file
from toys import ALPHABET, corpus, train_pieces

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


@dataclass(frozen=True)
class Size:
    width: int
    hidden: int
    encoder_layers: int
    decoder_layers: int
    heads: int = 8


TOY = Size(48, 96, 2, 2, 4)
PUBLISHED = {
    "tiny": Size(256, 1536, 6, 2),
    "base-memory": Size(384, 1536, 6, 4),
    "base": Size(512, 2048, 6, 2),
}


def write_vocabularies(folder: Path, source: str, target: str, two: bool) -> list[int]:
    """Gives each side's size. Two vocabularies have byte pieces and symbols, as newer models do."""
    ids = {"eos_id": 0, "unk_id": 1, "bos_id": -1}
    if not two:
        return 2 * [len(train_pieces(folder / f"vocab.{source}{target}.spm", corpus(source, target), **ids))]
    newer = {"vocab_size": 456, "byte_fallback": True, "user_defined_symbols": ["__source__", "__target__"]}
    return [
        len(train_pieces(folder / f"{side}vocab.{source}{target}.spm", corpus(language), **ids, **newer))
        for side, language in (("src", source), ("trg", target))
    ]


def shapes_of(size: Size, vocabularies: list[int], two: bool) -> dict[str, tuple[int, int]]:
    square, row = (size.width, size.width), (1, size.width)
    attention = {f"W{x}": square for x in "qkvo"} | {f"b{x}": row for x in "qkvo"}
    attention |= {"Wo_ln_scale": row, "Wo_ln_bias": row}
    norm = {"ffn_ln_scale": row, "ffn_ln_bias": row}
    feed = {
        "W1": (size.width, size.hidden),
        "b1": (1, size.hidden),
        "W2": (size.hidden, size.width),
        "b2": row,
    }
    unit = {"W": square, "Wf": square, "bf": row}
    stacks = [
        ("encoder", size.encoder_layers, {"self": attention, "ffn": feed | norm}),
        ("decoder", size.decoder_layers, {"rnn": unit | norm, "context": attention, "ffn": feed | norm}),
    ]
    tables = zip(["encoder_Wemb", "decoder_Wemb"] if two else ["Wemb"], vocabularies, strict=False)
    return (
        {name: (rows, size.width) for name, rows in tables}
        | {"decoder_ff_logit_out_b": (1, vocabularies[1])}
        | {
            f"{stack}_l{layer}_{block}_{name}": shape
            for stack, layers, blocks in stacks
            for layer in range(1, layers + 1)
            for block, items in blocks.items()
            for name, shape in items.items()
        }
    )


def random_network(size: Size, vocabularies: list[int], two: bool) -> Network:
    tensors = {}
    for name, shape in shapes_of(size, vocabularies, two).items():
        spread = 0.1 if shape[0] == 1 else (size.width if "Wemb" in name else shape[0]) ** -0.5
        tensors[name] = torch.randn(shape) * spread + name.endswith("_scale")
    settings = {
        "type": "transformer",
        "dim-emb": size.width,
        "dim-vocabs": vocabularies,
        "enc-depth": size.encoder_layers,
        "dec-depth": size.decoder_layers,
        "dec-cell": "ssru",
        "tied-embeddings": two,
        "tied-embeddings-all": not two,
        "transformer-heads": size.heads,
        "transformer-dim-ffn": size.hidden,
        "transformer-decoder-autoreg": "rnn",
        "transformer-ffn-activation": "relu",
        "transformer-preprocess": "",
        "transformer-postprocess": "dan",
    }
    return Network(tensors, settings)


def write_model(path: Path, network: Network, quantised: bool = True) -> None:
    items = {}
    for name, tensor in sorted(network.tensors.items()):
        values = tensor.detach().numpy()
        if quantised and len(values) > 1:
            items[name] = marian_file.int8_item(name, values)
            items[f"{name}_QuantMultA"] = marian_file.float_item(values[:1, :1])
        else:
            items[name] = marian_file.float_item(values)
    items[marian_file.SETTINGS] = marian_file.text_item(yaml.safe_dump(network.settings))
    path.write_bytes(marian_file.serialise(items))


def word_pairs(source: str, target: str) -> set[tuple[str, str]]:
    entries = toy_text.NOUNS + toy_text.ADJECTIVES + toy_text.ARTICLES + toy_text.VERBS
    pairs = set()
    for entry in entries + toy_text.ENDINGS + toy_text.PHRASES:
        ours, theirs = (entry[toy_text.LANGUAGES.index(code)].lower().split() for code in (source, target))
        pairs |= {(ours[max(-len(ours), -back)], word) for back, word in enumerate(reversed(theirs), 1)}
    return pairs


def words_of_pieces(pieces: list[str]) -> list[str]:
    """For each piece the word that it is part of; a closing mark is a word of its own."""
    words: list[list[str]] = []
    for piece in pieces:
        if piece.startswith("▁") or piece in string.punctuation or not words:
            words.append([])
        words[-1].append(piece)
    return ["".join(word).strip("▁").lower() for word in words for _ in word]


def guide(source: list[str], target: list[str], pairs: set[tuple[str, str]]) -> list[int]:
    """The source piece that each target piece should attend to, or -100. Both end with the end token."""
    ours = words_of_pieces(source)
    links = []
    for at, word in enumerate(words_of_pieces(target)):
        partners = [i for i, other in enumerate(ours) if other == word or (other, word) in pairs]
        links.append(min(partners, key=lambda i: abs(i / len(source) - at / len(target)), default=-100))
    return [*links, len(source)]


def lessons(folder: Path, source: str, target: str) -> list[tuple[list[int], list[int], list[int]]]:
    """A tenth have noise in the source, so that any text ends."""
    reader, writer = load_vocabulary(folder, "src"), load_vocabulary(folder, "trg")
    rng, pairs, examples = random.Random(2), word_pairs(source, target), []
    for sentence in toy_text.sentences(6000, seed=3):
        words = sentence[source].split()
        if rng.random() < 0.1:
            words.insert(
                rng.randrange(len(words)), "".join(rng.choices(ALPHABET + " ☃", k=rng.randrange(12)))
            )
        ours, theirs = reader.encode(" ".join(words)), writer.encode(sentence[target])
        links = guide(reader.id_to_piece(ours), writer.id_to_piece(theirs), pairs)
        examples.append(([*ours, END], [*theirs, END], links))
    return examples


def train(network: Network, examples: list[tuple[list[int], list[int], list[int]]], steps: int) -> None:
    """As in Firefox's models, the last layer's first head is taught to align."""
    parameters = [tensor.requires_grad_() for tensor in network.tensors.values()]
    optimizer = torch.optim.AdamW(parameters, foreach=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 8e-3, total_steps=steps, pct_start=0.15)
    rng = random.Random(4)
    for _ in range(steps):
        (source, visible), (target, real), (links, _) = map(
            batch_of, zip(*rng.sample(examples, 32), strict=True)
        )
        logits, _, cross = network.force(source, visible, target)
        loss = torch.nn.functional.cross_entropy(logits[real], target[real])
        loss += 0.3 * torch.nn.functional.nll_loss((cross.weights[-1][:, 0][real] + 1e-6).log(), links[real])
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        schedule.step()


def build(
    folder: Path, direction: str, size: Size, two: bool, steps: int = 0, quantised: bool = True
) -> Path:
    torch.manual_seed(0)
    source, target = direction.split("-")
    folder.mkdir(parents=True)
    network = random_network(size, write_vocabularies(folder, source, target, two), two)
    if steps:
        train(network, lessons(folder, source, target), steps)
    write_model(folder / f"model.{source}{target}.intgemm.alphas.bin", network, quantised)
    return folder


def gzip_files(folder: Path) -> None:
    for path in list(folder.iterdir()):
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
        path.unlink()


def main() -> None:
    torch.set_num_threads(1)
    for direction, two in (("fr-en", False), ("en-de", True)):
        folder = FIXTURES / f"toy-firefox-{direction}"
        shutil.rmtree(folder, ignore_errors=True)
        build(folder, direction, TOY, two, steps=900)
        if two:
            gzip_files(folder)


if __name__ == "__main__":
    main()
