"""What to send to each route and how to read its reply. Nothing here waits, so both clients share it."""

from collections.abc import Iterable
from typing import Any, Unpack

from numpy.typing import ArrayLike

from .calls import SAFETENSORS, Call, EventReader, Stream, from_json
from .errors import Problem, read_problem
from .explanations import Explanation
from .options import (
    AlignManyOptions,
    AlignOptions,
    AttendOptions,
    AttentionOptions,
    ExplainOptions,
    TextOptions,
    TranslateManyOptions,
    TranslateOptions,
)
from .results import Aligned, Blend, Detection, Language, Model, Sentence, Tokens, Translation
from .traces import Attention, Start, Step
from .views import Json, each


def models() -> Call[list[Model]]:
    """The models that are served, loaded or not."""
    return Call("/v1/models", None, from_json(lambda reply: [Model(model) for model in reply["models"]]))


def languages() -> Call[list[Language]]:
    """The languages that are served, each with its name and those that it can be translated into."""
    return Call("/languages", None, from_json(each(Language)))


def detect(text: str) -> Call[list[Detection]]:
    """The languages that a text may be in, the likeliest first."""
    return Call("/detect", {"q": text}, from_json(each(Detection)))


def translate(text: str, **options: Unpack[TranslateOptions]) -> Call[Translation]:
    """Translates a text of any number of sentences, with their alignments."""
    read = from_json(lambda reply: Translation(reply, text, options.get("format")))
    return Call("/v1/translate", _fields(text, options), read)


def translate_many(
    texts: Iterable[str], **options: Unpack[TranslateManyOptions]
) -> Call[list[Translation | Problem]]:
    """Translates texts in one request. A text that fails has a Problem in its place."""
    if isinstance(texts, str):
        raise TypeError("translate_many takes a list of texts; use translate for one")
    listed = list(texts)

    def read(items: list[Json]) -> list[Translation | Problem]:
        return [
            _problem(item) or Translation(item, text, options.get("format"))
            for item, text in zip(items, listed, strict=True)
        ]

    return Call("/v1/translate", {"text": listed, **options}, from_json(read))


def align(text: str, target: str, **options: Unpack[AlignOptions]) -> Call[Aligned]:
    """Aligns a sentence with a translation of it that you supply."""
    return Call("/v1/align", _fields(text, options) | {"target": target}, from_json(Aligned))


def align_many(
    pairs: Iterable[tuple[str, str]], **options: Unpack[AlignManyOptions]
) -> Call[list[Aligned | Problem]]:
    """Aligns (source, target) pairs in one request. A pair that fails has a Problem in its place."""
    listed = list(pairs)
    fields = {"text": [text for text, _ in listed], "target": [target for _, target in listed], **options}
    return Call("/v1/align", fields, from_json(lambda items: [_problem(i) or Aligned(i) for i in items]))


def attention(text: str | None = None, **options: Unpack[AttentionOptions]) -> Call[Attention]:
    """Decodes one sequence, with the arrays in `include`: by default `weights` and `entropy`."""
    return Call("/v1/attention", _fields(text, options), Attention.from_safetensors, SAFETENSORS)


def context(text: str | None = None, **options: Unpack[AttentionOptions]) -> Call[Attention]:
    """Decodes one sequence, with the arrays in `include`: by default `weights` and `context`."""
    return Call("/v1/context", _fields(text, options), Attention.from_safetensors, SAFETENSORS)


def explain(text: str | None = None, **options: Unpack[ExplainOptions]) -> Call[Explanation]:
    """How much each written token owes to each token of the source, by `method`."""
    return Call("/v1/explain", _fields(text, options), Explanation.from_safetensors, SAFETENSORS)


def attend(
    query: ArrayLike | None = None,
    keys: ArrayLike | None = None,
    values: ArrayLike | None = None,
    **options: Unpack[AttendOptions],
) -> Call[Blend]:
    """Scores, softmax and blend of your own vectors."""
    return Call("/v1/attend", {"query": query, "keys": keys, "values": values, **options}, from_json(Blend))


def tokenize(text: str, **options: Unpack[TextOptions]) -> Call[Tokens]:
    """The tokens that the model would read."""
    return Call("/v1/tokenize", _fields(text, options), from_json(Tokens))


def stream_translate(text: str, **options: Unpack[TranslateOptions]) -> Stream[Sentence | Translation]:
    """Yields each Sentence as it is ready, then the whole Translation."""
    sentences: list[Json] = []

    def read(name: str, event: Json) -> Sentence | Translation:
        if name == "done":
            return Translation(event | {"sentences": sentences}, text, options.get("format"))
        sentences.append(event)
        return Sentence(event)

    return Stream("/v1/translate", _fields(text, options), read)


def stream_attention(
    text: str | None = None, **options: Unpack[AttentionOptions]
) -> Stream[Start | Step | Attention]:
    """Yields a Start, each Step as it is settled, then the whole Attention."""
    return Stream("/v1/attention", _fields(text, options), _step_reader())


def stream_context(
    text: str | None = None, **options: Unpack[AttentionOptions]
) -> Stream[Start | Step | Attention]:
    """As stream_attention, with context vectors by default."""
    return Stream("/v1/context", _fields(text, options), _step_reader())


def _step_reader() -> EventReader[Start | Step | Attention]:
    events: list[Json] = []

    def read(name: str, event: Json) -> Start | Step | Attention:
        if name == "done":
            return Attention._from_events(events[0], events[1:], event)
        events.append(event)
        return Start(event) if name == "source" else Step(event)

    return read


def _fields(text: object, options: Any) -> Json:
    if not isinstance(text, str) and (text is not None or options.get("source_ids") is None):
        hint = "translate_many and the other _many methods take several"
        raise TypeError(f"the text must be a str, not a {type(text).__name__}; {hint}")
    return {"text": text, **options}


def _problem(item: Json) -> Problem | None:
    return read_problem(item["error"]) if "error" in item else None
