"""Pretend models, to put a kind of file through translations that no real model gives on demand."""

import random
import re

import harness  # noqa: F401  (it puts the package on the path)
from searchlight_client import Translation
from searchlight_client.files.kinds import read_document


def copying(words, _):
    return [(word, index) for index, word in enumerate(words)]


def shouting(words, _):
    """Word for word. Placeholders and tags stay as they are."""
    return [(word if re.search("[%{}<>&=]", word) else word.upper(), n) for n, word in enumerate(words)]


def scrambling(words, rng):
    """Any number of words in any order, with the characters that each kind of file must escape."""
    pool = ["é", "mot", '"a"', "\\n", "it's", "a&b", "<", "-->x", "]]>", "漢字", "7"]
    return [(rng.choice(pool), rng.randrange(len(words))) for _ in range(rng.randint(1, 2 * len(words)))]


def by_table(table):
    """From {source: "word@0 word@2"}, where each number is the source word that a word is linked to."""

    def model(words, _):
        pairs = (word.rpartition("@") for word in table[" ".join(words)].split())
        return [(word, int(index)) for word, _, index in pairs]

    return model


class Translator:
    """A sentence ends at a full stop. `model(words, rng)` gives each target word with its source word."""

    def __init__(self, model, target_lang="fr"):
        self.model, self.target_lang = model, target_lang
        self.passages, self.failures = [], []

    def each(self, passages, links=False):
        self.passages += passages
        return [self._translate(passage) for passage in passages]

    def fail(self, line, cause):
        self.failures.append((line, cause))

    def _translate(self, passage):
        text, translation, sentences, done = passage.text, "", [], 0
        model = copying if passage.format == "xml" and self.model is scrambling else self.model
        for found in re.finditer(r"\S.*?(?:(?<=\w\.)(?= )|(?=\s*\Z))", text, re.DOTALL):
            words = list(re.compile(r"\S+").finditer(text, *found.span()))
            translation += text[done : found.start()]
            start, done, links = len(translation), found.end(), []
            written = model([word[0] for word in words], random.Random(found[0]))
            for count, (word, index) in enumerate(written):
                in_step = count and count < len(words) and model in (copying, shouting)
                translation += (
                    text[words[count - 1].end() : words[count].start()] if in_step else " " * bool(count)
                )
                span = [len(translation), len(translation) + len(word)]
                links.append({"source_span": words[index].span(), "target_span": span})
                translation += word
            alignment = {"links": links, "target_words": [{"span": link["target_span"]} for link in links]}
            sides = {"source": {"span": found.span()}, "target": {"span": [start, len(translation)]}}
            sentences.append(sides | {"alignment": alignment})
        return Translation({"translation": translation + text[done:], "sentences": sentences}, text)


def translated(kind, text, model=shouting, target_lang="fr"):
    translator = model if isinstance(model, Translator) else Translator(model, target_lang)
    return read_document(kind, text if isinstance(text, bytes) else text.encode(), None).translated(
        translator
    )
