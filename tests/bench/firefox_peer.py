"""fxtranslate or ONNX Runtime in a process of its own. It answers each JSON list of lines with another."""

import json
import sys
from pathlib import Path

from marian_file import model_and_vocabularies


def start(folder, engine, product, threads, batch):
    files = model_and_vocabularies(Path(folder))
    if engine == "fxtranslate":
        import fxtranslate

        translator = fxtranslate.Translator(*files)
        assert translator.backend() != "scalar", "this build of fxtranslate has no vector kernel"
        return lambda lines: list(map(translator.translate, lines))
    import firefox_onnx

    return firefox_onnx.Translator(files, product, threads, batch).translate


def main():
    translate = start(**json.loads(sys.argv[1]))
    for line in sys.stdin:
        print(json.dumps(translate(json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
