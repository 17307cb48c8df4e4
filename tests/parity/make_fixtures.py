"""Rewrites tests/fixtures/toy-t5, toy-marian and what transformers expects of them.

    python tests/parity/make_fixtures.py [--retrain]

Other tests rely on what these two models say, so without --retrain only the expected values are rewritten.
"""

import argparse
import json
import shutil
from pathlib import Path

import safetensors.numpy
import torch
import toys
from reference import Reference

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
MODELS = {"toy-t5": ("t5", 1500), "toy-marian": ("marian", 1000)}
MAX_TOKENS = 40
TEXTS = [
    "The red car is parked outside.",
    "A cow sees the green house!",
    "The quiet woman finds a blue flower.",
    "The mouse sleeps.",
    "A black door is here?",
    "The school likes 42.",
    "Hello.",
    "Thank you!",
    "Good night",
    # Beyond what it was taught, a model hesitates, and beams part ways.
    "The red red cow sees a door, the car likes the mouse.",
    "sleeps finds flower",
    "Quite unknown words: ½ ☃ Zürich",
]


def expect_case(reference, frame, text):
    source = frame.source_ids(text)
    case = {"text": text, "target_lang": frame.target, "source_ids": source}
    for name, beams in (("greedy", 1), ("beam4", 4)):
        options = {"num_beams": beams, "num_return_sequences": beams, "max_new_tokens": MAX_TOKENS}
        case[name] = [
            {
                "ids": ids,
                "text": reference.tokenizer.decode(ids, skip_special_tokens=True),
                "logprobs": [round(float(x), 6) for x in reference.trace(frame, source, ids)["logprobs"]],
            }
            for ids in reference.generate(frame, [source], (), options)
        ]
    return case


def expect(name, directions):
    reference = Reference(FIXTURES / name)
    frames = [reference.frame(*direction) for direction in directions]
    cases = [expect_case(reference, frame, text) for frame in frames for text in TEXTS]
    lines = ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases)
    stem = FIXTURES / "expected" / name
    stem.parent.mkdir(exist_ok=True)
    stem.with_suffix(".json").write_text(f'{{"max_tokens": {MAX_TOKENS}, "cases": [\n{lines}\n]}}\n')
    trace = reference.trace(frames[0], cases[0]["source_ids"], cases[0]["greedy"][0]["ids"])
    safetensors.numpy.save_file(trace, stem.with_suffix(".safetensors"))
    for case in cases:
        print(name, case["text"], "->", case["greedy"][0]["text"], "|", case["beam4"][0]["text"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--retrain", action="store_true", help="train the two models afresh")
    retrain = parser.parse_args().retrain
    torch.set_num_threads(1)
    for name, (family, steps) in MODELS.items():
        if retrain:
            shutil.rmtree(FIXTURES / name, ignore_errors=True)
            toys.build(toys.FAMILIES[family], FIXTURES / name, steps)
        expect(name, toys.FAMILIES[family].directions)


if __name__ == "__main__":
    main()
