"""One task with its options, sent to the daemon in batches."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from ..batching import Sender
from ..calls import Call
from ..client import Client
from ..errors import Problem, SearchlightError
from ..results import Aligned, Reply, Sentence, Translation
from ..routes import align, align_many, translate, translate_many

Result: TypeAlias = Translation | Aligned
Pair: TypeAlias = tuple[str, str]  # a text, and its target if the task has one
Warnings: TypeAlias = Sequence[tuple[str, str]]  # (code, detail)

# What a text's own content can cause. Any other status says nothing of the text, and stops the run.
CAUSED_BY_CONTENT = (400, 413, 500, 504)


class Task:
    """Making one tries the options on an empty text, so that a fault in them stops the run at once."""

    def __init__(self, client: Client, aligns: bool, options: dict[str, Any]) -> None:
        self._client, self._aligns, self.options = client, aligns, options
        self.trial: Result = client._call(self._one(("", ""), options))
        models = client.models()
        self.model = next((model for model in models if model.id == self.trial.model), models[0])
        self._served_by: dict[str | None, dict[str, str | None]] = {}

    def send(self, pairs: list[Pair], **more: Any) -> list[Result | Problem]:
        options = self.options | more
        sender: Sender[Pair, Result] = Sender(
            lambda pair: self._one(pair, options), lambda some: self._many(some, options), CAUSED_BY_CONTENT
        )
        results = self._client._follow(sender.plan(pairs))
        for result in results:
            if not isinstance(result, Problem):
                self._demand_same_model(result)
        return results

    def _demand_same_model(self, result: Result) -> None:
        """A daemon that restarts during the run may come back with other weights."""
        if result.model and self._served_by.setdefault(result.source_lang, identity(result)) != identity(
            result
        ):
            raise SearchlightError(
                f"the daemon now serves another model, revision or precision: {result.model}"
            )

    def _one(self, pair: Pair, options: dict[str, Any]) -> Call[Any]:
        return align(*pair, **options) if self._aligns else translate(pair[0], **options)

    def _many(self, pairs: list[Pair], options: dict[str, Any]) -> Call[Any]:
        return (
            align_many(pairs, **options) if self._aligns else translate_many((t for t, _ in pairs), **options)
        )


def identity(reply: Reply) -> dict[str, str | None]:
    return {"model": reply.model, "revision": reply.revision, "precision": reply.precision}


def warnings_of(result: Result | Sentence) -> list[tuple[str, str]]:
    warnings = [(warning.code, warning.detail) for warning in result.warnings]
    if not isinstance(result, Aligned) and any(one.finish == "length" for one in _sentences(result)):
        warnings.append(("length", "the translation was cut at the limit on tokens (--max-tokens)"))
    return warnings


def findings_of(result: Result | Sentence) -> list[str]:
    reviews = [one.review for one in _sentences(result) if one.json.get("review")]
    return [finding.detail for review in reviews for finding in review.findings]


def _sentences(result: Result | Sentence) -> list[Sentence]:
    return result.sentences if isinstance(result, Translation) else [result]
