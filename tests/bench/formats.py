"""What each format costs beside the same text sent plain, and how its time grows with its length.

    formats.py english.txt [--model MODEL] [--target-lang fr] [--lines N] [--runs N]

Every line has two marked phrases. It counts one thread's processor time, and checks the targets.
"""

import argparse
import html
import random
import re
import statistics
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "api"))

from daemon import Daemon

MOST_COST, MOST_GROWTH = 1.10, 12
# Of a line, and of its two phrases.
PATTERNS = {
    "html": ("<p>{}</p>\n", "<b>{}</b>", '<a href="/page">{}</a>'),
    "markdown": ("{}\n\n", "**{}**", "[{}](/page)"),
    "xml": ("<seg>{}</seg>\n", '<g id="1">{}</g>', '<g id="2">{}</g>'),
    "message": ("{}\n", "**{}**", "[{}](/page)"),
    "text": ("{}\n", "**{}**", "[{}](/page)"),
}


def can_be_marked(line):
    return re.fullmatch(r"[A-Z][^*_\[\]]*", line) and sum(map(str.isalpha, line.split(" "))) >= 6


def marked(line, name):
    whole, *phrases = PATTERNS[name]
    words = (html.escape(line, quote=False) if name in ("html", "xml") else line).split(" ")
    places = [at for at, word in enumerate(words) if word.isalpha()]
    for at, pattern in zip(random.Random(line).sample(places, 2), phrases, strict=True):
        words[at] = pattern.format(words[at])
    return whole.format(" ".join(words))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--target-lang", default="fr")
    parser.add_argument("--lines", type=int, default=30)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    every = options.source.read_text("utf-8").splitlines()
    usable = list(filter(can_be_marked, every))
    lines = random.Random(1).sample(usable, options.lines)
    texts = {"plain": ("\n".join(lines), "text")}
    texts |= {name: ("".join(marked(line, name) for line in lines), name) for name in PATTERNS}

    with Daemon([options.model]) as daemon:

        def seconds(text, name):
            before = daemon.metrics()["process_cpu_seconds_total"]
            daemon.post("translate", text=text, format=name, target_lang=options.target_lang, matrix=False)
            return daemon.metrics()["process_cpu_seconds_total"] - before

        rounds = [{key: seconds(*texts[key]) for key in texts} for _ in range(options.runs + 1)][1:]
        print("| format | time, over plain | ten times as long, over once |\n|---|---|---|")
        missed = False
        for name in PATTERNS:
            cost = statistics.median(one[name] / one["plain"] for one in rounds)
            growth = seconds(texts[name][0] * 10, name) / statistics.median(one[name] for one in rounds)
            print(f"| `{name}` | {cost:.2f} | {growth:.1f} |", flush=True)
            missed |= cost > MOST_COST or growth > MOST_GROWTH
    sys.exit(missed)


if __name__ == "__main__":
    main()
