"""Translations, alignments and the other replies that come as JSON. Spans index Python strings."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

import numpy as np

from .drawing import Drawable, Panel, Picture, draw
from .views import Field, Json, View, as_array, as_scores, as_span, each, each_if_any, optional

_NO_MATRIX = "leave out matrix=False"
_NO_RISKS = "the model has no attention"
_TAG = re.compile(r"""<!--.*?-->|<[A-Za-z/!?](?:"[^"]*"|'[^']*'|[^<>"'])*>""", re.DOTALL)


class Reply(View):
    """A text that is already in the target language meets no model, so the first three are None."""

    model = Field(optional(str))
    revision = Field(optional(str))
    precision = Field(optional(str))
    source_lang = Field(optional(str))
    target_lang = Field(optional(str))
    via = Field(each_if_any(str))
    via_models = Field(each_if_any(str))


class Notice(View):
    """A warning: a guard changed what the model read or wrote."""

    _shown = "code detail"
    code = Field(str)
    detail = Field(str)


class Side(View):
    """A sentence and its tokens. A token that the server added has no span."""

    _shown = "text tokens"
    text = Field(str)
    span = Field(as_span)
    tokens = Field(each(str))
    ids = Field(each(int))
    spans = Field(each(optional(as_span)))


class Target(Side):
    logprobs = Field(as_array)


class Word(View):
    _shown = "text span"
    text = Field(str)
    span = Field(as_span)


class Link(View):
    _shown = "source target weight"
    source = Field(str)
    target = Field(str)
    source_index = Field(int)
    target_index = Field(int)
    source_span = Field(as_span)
    target_span = Field(as_span)
    weight = Field(float)


class Alignment(View, Drawable):
    _shown = "pharaoh"
    matrix = Field(as_array, _NO_MATRIX)  # [target token, source token]
    word_matrix = Field(as_array, _NO_MATRIX)  # [target word, source word]
    source_words = Field(each(Word))
    target_words = Field(each(Word))
    links = Field(each(Link))
    pharaoh = Field(str)
    method: Field[Json] = Field(dict)

    def draw(self) -> Picture:
        return draw([self._panel("")], 1)

    def _panel(self, title: str) -> Panel:
        rows, columns = ([word.text for word in words] for words in (self.target_words, self.source_words))
        dots = [(link.target_index, link.source_index) for link in self.links]
        shape = (len(rows), len(columns))
        known = self.json.get("word_matrix") and self.word_matrix.shape == shape
        return Panel(title, rows, columns, self.word_matrix if known else np.zeros(shape, np.float32), dots)


class Hypothesis(View, Drawable):
    _shown = "target score"
    target = Field(Target)
    score = Field(float)
    finish = Field(str)
    alignment = Field(Alignment, "the model has no attention, or alignment=False was given")

    def draw(self) -> Picture:
        return draw([self._panel()], 1)

    def _panel(self) -> Panel:
        if self.json.get("alignment"):
            return self.alignment._panel(self.target.text)
        return Panel(self.target.text, [], [], np.zeros((0, 0), np.float32))


class Term(View):
    """Where a glossary's term was applied."""

    _shown = "source_span target_span"
    source_span = Field(as_span)
    target_span = Field(as_span)


class Finding(View):
    _shown = "code detail"
    code = Field(str)
    detail = Field(str)
    source_span = Field(optional(as_span))
    target_span = Field(optional(as_span))


class WordRisk(View):
    _shown = "span"
    span = Field(as_span)
    risk = Field(float, _NO_RISKS)


class Review(View):
    """Each risk is a probability."""

    _shown = "findings"
    risk = Field(float, _NO_RISKS)
    omitted = Field(float, _NO_RISKS)
    invented = Field(float, _NO_RISKS)
    source_words = Field(each(WordRisk))
    target_words = Field(each(WordRisk))
    findings = Field(each(Finding))


class Sentence(Hypothesis):
    _shown = "source target score"
    source = Field(Side)
    warnings = Field(each(Notice))
    alternatives = Field(each(Hypothesis))
    terms = Field(each_if_any(Term))
    review = Field(Review, "ask with review=True")


class Aligned(Sentence, Reply):
    """The alignment of a pair that the caller supplied."""

    projected = Field(each(optional(as_span)), "give `spans`")


class Translation(Reply, Drawable):
    """`str()` gives the translated text."""

    _shown = "translation model"
    translation = Field(str)
    sentences = Field(each(Sentence))
    projected = Field(each(optional(as_span)), "give `spans`")
    sample: Field[Json | None] = Field(optional(dict))
    seed = Field(optional(int))

    def __init__(self, json: Json, text: str, format: str | None = None) -> None:
        super().__init__(json)
        self.text = text
        self._has_tags = format in ("html", "xml")

    def __str__(self) -> str:
        return self.translation

    @property
    def warnings(self) -> list[Notice]:
        return [warning for sentence in self.sentences for warning in sentence.warnings]

    @property
    def terms(self) -> list[Term]:
        return [term for sentence in self.sentences for term in sentence.terms]

    @property
    def findings(self) -> list[Finding]:
        return [finding for sentence in self.sentences for finding in sentence.review.findings]

    @property
    def links(self) -> list[Link]:
        return [link for sentence in self.sentences for link in sentence.alignment.links]

    @property
    def pharaoh(self) -> str:
        """The links of all sentences, counting the words between ASCII white space in the whole texts."""
        source, target = (_word_finder(text, self._has_tags) for text in (self.text, self.translation))
        pairs = {(source(link.source_span[0]), target(link.target_span[0])) for link in self.links}
        return " ".join(f"{i}-{j}" for i, j in sorted(pairs) if min(i, j) >= 0)

    def draw(self) -> Picture:
        panels: Iterator[Panel] = (sentence._panel() for sentence in self.sentences)
        return draw(panels, len(self.sentences), more="draw one of `sentences`")


def _word_finder(text: str, has_tags: bool) -> Callable[[int], int]:
    """It gives -1 inside a tag, where an attribute has a sentence of its own."""
    pattern = r"\S+"
    if has_tags:  # a tag neither starts a word nor parts one
        text, pattern = _TAG.sub(lambda tag: "\0" * len(tag[0]), text), r"[^\s\0]\S*"
    starts = [word.start() for word in re.finditer(pattern, text, re.ASCII)]
    return lambda offset: -1 if text[offset] == "\0" else bisect_right(starts, offset) - 1


class Tokens(Reply):
    _shown = "source"
    source = Field(Side)
    warnings = Field(each(Notice))


class Blend(View):
    """Score, softmax and blend of the caller's own vectors."""

    _shown = "weights entropy"
    scale = Field(optional(float))
    scores = Field(as_scores)
    weights = Field(as_array)
    entropy = Field(float)
    context = Field(as_array, "give `values` beside `scores`")
    query = Field(as_array, "it comes only with a projection")
    keys = Field(as_array, "they come only with a projection")


class Language(View):
    _shown = "code name"
    code = Field(str)
    name = Field(str)
    targets = Field(each(str))


class Detection(View):
    _shown = "language confidence"
    language = Field(str)
    confidence = Field(float)  # 0 to 100


class Model(View):
    """What only the weights can tell is None until the model is `loaded`."""

    _shown = "id family layers heads"
    id = Field(str)
    loaded = Field(bool)
    has_decoder_self_attention = Field(optional(bool))
    revision = Field(optional(str))
    architecture = Field(str)
    family = Field(str)
    precision = Field(str)
    translates = Field(bool)
    has_attention = Field(bool)
    directions = Field(each(lambda pair: (str(pair["source"]), str(pair["target"]))))
    languages = Field(each(str))
    layers = Field(optional(int))
    heads = Field(optional(int))
    head_size = Field(optional(int))
    score_scale = Field(optional(float))
    encoder_layers = Field(optional(int))
    encoder_heads = Field(optional(int))
    encoder_head_size = Field(optional(int))
    width = Field(optional(int))
    vocabulary = Field(optional(int))
    captures = Field(optional(each(str)))
    methods = Field(optional(each(str)))
    limits: Field[dict[str, int]] = Field(dict)
    defaults: Field[Json | None] = Field(optional(dict))
