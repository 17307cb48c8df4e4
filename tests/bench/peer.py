"""CTranslate2 in a process of its own, without PyTorch. It reads one JSON order a line and answers each."""

import json
import sys
import time

import ctranslate2
import sentencepiece


def main():
    setup = json.loads(sys.argv[1])
    translator = ctranslate2.Translator(setup["folder"], **setup["translator"])
    source, target = (sentencepiece.SentencePieceProcessor(path) for path in setup["pieces"])
    for line in sys.stdin:
        order = json.loads(line)
        start = time.perf_counter()
        results = []
        for call in order["calls"]:
            tokens = [[*source.encode(setup["prompt"] + text, out_type=str), "</s>"] for text in call]
            results += translator.translate_batch(tokens, return_end_token=True, **order["options"])
        outputs = [result.hypotheses[0] for result in results]
        texts = [target.decode([piece for piece in output if piece != "</s>"]) for output in outputs]
        seconds = time.perf_counter() - start
        print(json.dumps({"seconds": seconds, "tokens": sum(map(len, outputs)), "texts": texts}), flush=True)


if __name__ == "__main__":
    main()
