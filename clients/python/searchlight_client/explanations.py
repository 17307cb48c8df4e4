"""Why the model wrote each token, and which heads matter."""

from typing import Literal

import numpy as np

from .drawing import Drawable, Panel, Picture, Scale, draw
from .options import AttentionKind
from .results import Notice, Reply, Word
from .tensor_files import TensorReply
from .views import Field, View, as_array, each

_ONLY_ALTI = 'only method="alti" gives it'
_ONLY_CONTRAST = 'give method="occlusion" and a `contrast`'
_NOT_ASKED = 'add "{name}" to `attention`, if the model has such heads'


class Contrast(View):
    """The first step at which the other target differs, and its token there."""

    _shown = "step token"
    step = Field(int)
    token = Field(str)
    id = Field(int)
    logprob = Field(float)


class Explanation(TensorReply, Drawable):
    _shown = "method source target"
    _mark = "method"
    method = Field(str)
    source_words = Field(each(Word))
    target_words = Field(each(Word))
    source_attribution = Field(as_array, "the model did not run")  # [target, source]
    word_attribution = Field(as_array, "the model did not run")  # [target word, source word]
    prefix_attribution = Field(as_array, _ONLY_ALTI)  # [target, decoder input]
    source_share = Field(as_array, _ONLY_ALTI)  # [target]
    contrast = Field(Contrast, _ONLY_CONTRAST)
    contrast_attribution = Field(as_array, _ONLY_CONTRAST)  # [source]

    def _repr_svg_(self) -> str | None:
        return super()._repr_svg_() if "word_attribution" in self.arrays else None

    def draw(self, by: Literal["word", "token"] = "word") -> Picture:
        """A heat map of how much each written word, or token, owes to each of the source."""
        if by == "word":
            rows, columns = ([word.text for word in side] for side in (self.target_words, self.source_words))
            panel = Panel(self.target.text, rows, columns, self.word_attribution)
        else:
            panel = Panel(self.target.text, self.target.tokens, self.source.tokens, self.source_attribution)
        return draw([panel], 1, scale=Scale.fitting(self.method, panel.weights))


class HeadTables(View):
    """Each is [layer, head], averaged over tokens."""

    _shown = "importance"
    importance = Field(as_array)
    entropy = Field(as_array)
    max_weight = Field(as_array)

    def ranked(self) -> list[tuple[int, int]]:
        """Each (layer, head), the most important first."""
        order = np.argsort(-self.importance, axis=None, kind="stable")
        return [divmod(int(index), self.importance.shape[1]) for index in order]


class Heads(Reply, Drawable):
    _shown = "model texts"
    texts = Field(int)
    source_tokens = Field(int)
    target_tokens = Field(int)
    warnings = Field(each(Notice))
    cross = Field(HeadTables, _NOT_ASKED)
    encoder = Field(HeadTables, _NOT_ASKED)
    decoder = Field(HeadTables, _NOT_ASKED)

    def draw(self, table: Literal["importance", "entropy", "max_weight"] = "importance") -> Picture:
        """A heat map of layers and heads for each kind of attention."""
        kinds: list[AttentionKind] = ["cross", "encoder", "decoder"]
        panels = []
        for kind in filter(self.json.get, kinds):
            values = getattr(getattr(self, kind), table)
            layers, heads = values.shape
            rows, columns = [f"layer {n}" for n in range(layers)], [f"head {n}" for n in range(heads)]
            panels.append(Panel(kind, rows, columns, values))
        scale = Scale.fitting(table, *(panel.weights for panel in panels))
        return draw(panels, len(panels), len(panels), scale=scale)
