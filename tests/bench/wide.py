"""Every feature through each interface, on one line and on many. A small model shows what surrounds it."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from contestants import CORES
from daemon import BINARY, ROOT, Daemon
from firefox_race import BARE
from formats import PATTERNS, can_be_marked, marked
from race import spread_over

CLIENT = ROOT / "clients" / "python"
LINES = 64
SAFETENSORS = "application/x-safetensors"
LARGE_CAPTURES = ["weights", "query", "context", "keys", "values", "encoder_weights", "encoder_hidden"]


@dataclass(frozen=True)
class Sample:
    lines: list
    translations: list

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def pairs(self):
        return {"text": self.lines, "target": self.translations}

    def in_format(self, name):
        return "".join(marked(line, name) for line in self.lines)

    def glossary(self):
        """Each line's longest word becomes its translation's."""
        words = ([max(re.findall(r"\w+", line), key=len) for line in side] for side in self.pairs.values())
        return dict(zip(*words, strict=True))

    def spans(self):
        return [word.span() for word in re.finditer(r"\b[A-Z]\w+", self.text)]


def post(daemon, path, fields, accept="*/*"):
    reply = daemon.client.post(path, json=fields, headers={"Accept": accept})
    assert reply.status_code == 200, reply.text
    assert b'"error":{' not in reply.content and b"event: error" not in reply.content, (path, fields)


def over_http(daemon, sample):
    def call(route, accept="*/*", **fields):
        return partial(post, daemon, f"/v1/{route}", fields, accept)

    translate = partial(call, "translate", text=sample.text)
    inspect = partial(call, "attention", text=sample.lines)
    return {
        "translate": translate(),
        "translate, bare": translate(text=sample.lines, **BARE),
        "translate an array": translate(text=sample.lines),
        "stream": translate(stream=True),
        "detect the language": translate(source_lang="auto"),
        "beam 4": translate(beam_size=4),
        "sample": translate(sample={"seed": 1}),
        "glossary": translate(glossary=sample.glossary()),
        "spans": translate(spans=sample.spans()),
        "review": translate(review=True),
        **{f"marked `{name}`": translate(text=sample.in_format(name), format=name) for name in PATTERNS},
        "tokenize": call("tokenize", text=sample.lines),
        "align": call("align", **sample.pairs),
        "align and review": call("align", review=True, **sample.pairs),
        "weights": inspect(),
        "context": call("context", text=sample.lines),
        "large captures, JSON": inspect(include=LARGE_CAPTURES),
        "large captures, safetensors": inspect(SAFETENSORS, include=LARGE_CAPTURES),
        "lens": inspect(include=["lens"]),
        **{
            f"explain, `{method}`": call("explain", method=method, **sample.pairs)
            for method in ("alti", "rollout")
        },
        # These run the model again for each token or head, so they get an eighth of the lines.
        "explain, `occlusion`": call("explain", method="occlusion", **eighth(sample).pairs),
        "heads": call("heads", **eighth(sample).pairs),
    }


def eighth(sample):
    return Sample(sample.lines[::8], sample.translations[::8])


def over_libretranslate(daemon, sample, language):
    fields = {"q": sample.text, "source": "auto", "target": language}
    as_html = fields | {"q": sample.in_format("html"), "format": "html"}
    return {
        "translate": partial(post, daemon, "/translate", fields),
        "HTML": partial(post, daemon, "/translate", as_html),
        "detect": partial(post, daemon, "/detect", {"q": sample.text}),
    }


def through_python(client, sample):
    return {
        "`translate`": partial(client.translate, sample.text),
        "`translate_many`": partial(client.translate_many, sample.lines),
        "`attention_many`": partial(client.attention_many, sample.lines, progress=False),
    }


def files_of(sample):
    quoted = [json.dumps(line, ensure_ascii=False) for line in dict.fromkeys(sample.lines)]
    cues = [f"{at}\n00:00:01,000 --> 00:00:02,000\n{line}\n\n" for at, line in enumerate(sample.lines, 1)]
    return {
        "txt": sample.text,
        "md": sample.in_format("markdown"),
        "po": "".join(f'msgid {line}\nmsgstr ""\n\n' for line in quoted),
        "json": json.dumps(dict(enumerate(sample.lines))),
        "srt": "".join(cues),
        "tsv": "\n".join(map("\t".join, zip(*sample.pairs.values(), strict=True))),
    }


def run(*command, **environment):
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def through_command(daemon, sample, language, folder):
    cases = {}
    for extension, content in files_of(sample).items():
        path = Path(folder) / f"{len(sample.lines)}.{extension}"
        path.write_text(content, "utf-8")
        verb = "review" if extension == "tsv" else "translate"
        command = sys.executable, "-m", "searchlight_client", verb, path, "--target-lang", language
        cases[f"{verb} `.{extension}`"] = partial(
            run, *command, PYTHONPATH=CLIENT, SEARCHLIGHT_URL=daemon.url
        )
    return cases


def median_seconds(runs, case):
    def seconds():
        start = time.perf_counter()
        case()
        return time.perf_counter() - start

    return statistics.median(seconds() for _ in range(runs))


def time_everything(options):
    """Rows of interface, feature, seconds for one line, and seconds a line among many."""
    sys.path.append(str(CLIENT))
    from searchlight_client import Client

    usable = [source for source, _ in options.pairs if can_be_marked(source)]
    lines = spread_over(usable, max(round(LINES * options.scale), 2))
    with (
        Daemon([options.firefox], "--threads", CORES) as daemon,
        Client(daemon.url) as client,
        tempfile.TemporaryDirectory() as folder,
    ):
        replies = daemon.post("translate", text=lines, review=True)
        language, many = replies[0]["target_lang"], Sample(lines, [reply["translation"] for reply in replies])
        middle = sorted(range(len(lines)), key=lambda at: len(lines[at]))[len(lines) // 2]
        one = Sample([lines[middle]], [many.translations[middle]])
        example = BINARY.with_name("example_translate"), options.firefox, language
        interfaces = {
            "HTTP": partial(over_http, daemon),
            "LibreTranslate": partial(over_libretranslate, daemon, language=language),
            "Python": partial(through_python, client),
            "command": partial(through_command, daemon, language=language, folder=folder),
            "C": lambda sample: {"load in float32, and translate": partial(run, *example, sample.text)},
        }
        rows = []
        for interface, cases in interfaces.items():
            small, large = cases(one), cases(many)
            for name in small:
                count = len((eighth(many) if name in ("heads", "explain, `occlusion`") else many).lines)
                times = [median_seconds(min(options.runs, 3), case[name]) for case in (small, large)]
                rows.append([interface, name, times[0], times[1] / count])
        return rows
