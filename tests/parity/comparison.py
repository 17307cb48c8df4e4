"""Puts the same texts to the daemon and to transformers, and keeps the tally."""

from collections import Counter
from dataclasses import dataclass, field

import agreement
import near_ties
import regex

AMPLE_TOKENS = 200  # for a model with no length of its own, where transformers would stop at 20
LONGEST_AS_JSON = 48  # source tokens
SEARCHES = {"greedy": {"beam_size": 1}, "beam 4": {"beam_size": 4}, "own settings": {}}
OPTION_NAMES = {
    "beam_size": "num_beams",
    "n_best": "num_return_sequences",
    "length_penalty": "length_penalty",
    "max_tokens": "max_new_tokens",
}
BLANKS = r"[\p{White_Space}\p{Default_Ignorable_Code_Point}]+"


def trimmed(text):
    """The daemon's texts and spans have no spaces or invisible characters at their ends."""
    return regex.sub(rf"\A{BLANKS}|{BLANKS}\Z", "", text)


def generate_options(fields):
    options = {OPTION_NAMES[name]: value for name, value in fields.items() if name in OPTION_NAMES}
    if "min_tokens" in fields:  # which counts EOS
        options["min_new_tokens"] = fields["min_tokens"] - 1
    return options


@dataclass
class Tally:
    tried: Counter = field(default_factory=Counter)
    same: Counter = field(default_factory=Counter)
    worst: dict = field(default_factory=dict)
    near_ties: list = field(default_factory=list)
    faults: list = field(default_factory=list)

    def count(self, check, same):
        self.tried[check] += 1
        self.same[check] += same

    def expect(self, check, text, ours, theirs):
        self.count(check, ours == theirs)
        if ours != theirs:
            self.faults.append(f"{check} of {text!r}: {ours!r}, but transformers has {theirs!r}")

    def measure(self, text, found):
        self.worst |= {name: max(error, self.worst.get(name, 0)) for name, error in found.items()}
        for name, error in agreement.excesses(found).items():
            self.faults.append(f"{name} of {text!r}: off by {error:.1e}")

    def problems(self):
        """Near ties are forgiven, on one line or on 1% of them."""
        differing = {check: tried - self.same[check] for check, tried in self.tried.items()}
        return self.faults + [
            f"{check}: {count} of {self.tried[check]} differ"
            for check, count in differing.items()
            if count > max(1, self.tried[check] // 100)
        ]

    def __str__(self):
        lines = [f"{check:18} {self.same[check]} of {tried} the same" for check, tried in self.tried.items()]
        for name, error in self.worst.items():
            unit = "" if name in agreement.ABSOLUTE else " of the largest magnitude"
            lines.append(f"{name:18} within {error:.1e}{unit} (allowed: {agreement.tolerance(name):.0e})")
        lines += [f"near tie: {tie}" for tie in self.near_ties]
        return "\n".join(lines + [f"FAULT: {problem}" for problem in self.problems()])


class Comparison:
    """One direction of one model. `json_every`: how often the tensors are read as JSON, not safetensors."""

    def __init__(self, daemon, reference, direction, tally, max_tokens=None, json_every=1):
        self.daemon, self.reference, self.tally, self.json_every = daemon, reference, tally, json_every
        self.frame = reference.frame(*direction)
        self.languages = {
            name: code for name, code in zip(("source_lang", "target_lang"), direction, strict=True) if code
        }
        generation = reference.model.generation_config
        has_length = generation.max_new_tokens or generation.max_length != type(generation)().max_length
        self.limit = {"max_tokens": max_tokens or AMPLE_TOKENS} if max_tokens or not has_length else {}
        self.last_trace = (None, None)

    def expected(self, texts, fields, prefix=()):
        sources = [self.frame.source_ids(text) for text in texts]
        return self.reference.search(self.frame, sources, prefix, **generate_options(fields))

    def trace(self, text, ids):
        if self.last_trace[0] != (text, ids):
            self.last_trace = (
                (text, ids),
                self.reference.trace(self.frame, self.frame.source_ids(text), ids),
            )
        return self.last_trace[1]

    def check_text(self, text, target):
        """transformers drops the unknown token, which the daemon shows."""
        tokenizer = self.reference.tokenizer
        if tokenizer.unk_token_id not in target["ids"]:
            theirs = tokenizer.decode(target["ids"], skip_special_tokens=True)
            self.tally.expect("decoded text", text, trimmed(target["text"]), trimmed(theirs))

    def inspect(self, number, text, fields):
        """Checks every number of one reply, and returns its target ids."""
        source = self.frame.source_ids(text)
        binary = number % self.json_every != 0 or len(source) > LONGEST_AS_JSON
        reply, tensors = agreement.inspect(self.daemon, binary, text=text, **self.languages, **fields)
        ids = reply["target"]["ids"]
        self.tally.expect("source ids", text, reply["source"]["ids"], source)
        if reply["source"]["ids"] == source:
            self.tally.measure(text, agreement.distances(reply, tensors, self.trace(text, ids)))
        self.check_text(text, reply["target"])
        return ids

    def check_ids(self, check, text, ours, theirs, fields, prefix=()):
        source, options = self.frame.source_ids(text), generate_options(fields)
        if ours != theirs:  # padding changes transformers' own rounding, so it is asked again, alone
            theirs = self.reference.generate(self.frame, [source], prefix, options)
        self.tally.count(check, ours == theirs)
        if ours == theirs:
            return
        one, other = next((a, b) for a, b in zip(ours, theirs, strict=True) if a != b)
        margin = near_ties.margin(self.reference, self.frame, source, prefix, options, one, other)
        record = self.tally.near_ties if margin < near_ties.NEAR else self.tally.faults
        record.append(
            f"{check} of {text!r}: {one}, but transformers has {other}, by a margin of {margin:.1e}"
        )

    def searches(self, texts, searches):
        """`searches` holds each search's request fields by its name."""
        searches = {name: self.limit | fields for name, fields in searches.items()}
        expected = {name: self.expected(texts, fields) for name, fields in searches.items()}
        for number, text in enumerate(texts):
            for name, fields in searches.items():
                self.check_ids(
                    name, text, [self.inspect(number, text, fields)], expected[name][number], fields
                )

    def forced_targets(self, texts, targets):
        for number, (text, target) in enumerate(zip(texts, targets, strict=True)):
            ids = self.inspect(number, text, {"target": target})
            self.tally.expect("forced target", text, ids, self.frame.target_ids(target))

    def prefixes(self, texts, prefix, beams):
        fields, forced = self.limit | {"beam_size": beams, "prefix": prefix}, self.frame.prefix_ids(prefix)
        for number, (text, theirs) in enumerate(
            zip(texts, self.expected(texts, fields, forced), strict=True)
        ):
            self.check_ids("prefix", text, [self.inspect(number, text, fields)], theirs, fields, forced)

    def alternatives(self, texts):
        fields = self.limit | {"beam_size": 4, "n_best": 4}
        for text, theirs in zip(texts, self.expected(texts, fields), strict=True):
            bare = {"guards": False, "split": "none", "alignment": False}
            (best,) = self.daemon.post("translate", text=text, **self.languages, **bare, **fields)[
                "sentences"
            ]
            targets = [found["target"] for found in [best, *best["alternatives"]]]
            self.check_ids("n_best 4", text, [target["ids"] for target in targets], theirs, fields)
            for target in targets:
                logprobs = self.trace(text, target["ids"])["logprobs"]
                self.tally.measure(
                    text, {"logprobs": agreement.distance("logprobs", target["logprobs"], logprobs)}
                )
                self.check_text(text, target)

    def constrained(self, texts):
        """Forced targets, prefixes and n_best. Each text is forced to its neighbour's output."""
        outputs = [
            self.reference.tokenizer.decode(found[0], skip_special_tokens=True).strip() or texts[0]
            for found in self.expected(texts, self.limit | SEARCHES["greedy"])
        ]
        self.forced_targets(texts, outputs[1:] + outputs[:1])
        for beams in (1, 4):
            self.prefixes(texts, " ".join(outputs[-1].split()[:2])[:20].strip(), beams)
        self.alternatives(texts)

    def tokens(self, texts, batch=250):
        for at in range(0, len(texts), batch):
            some = texts[at : at + batch]
            replies = self.daemon.post("tokenize", text=some, guards=False, **self.languages)
            for text, reply in zip(some, replies, strict=True):
                assert "source" in reply, f"{text!r} was refused: {reply}"
                ours = reply["source"]["ids"]
                self.check_tokens(text, ours, self.frame.source_ids(text))

    def check_tokens(self, text, ours, theirs):
        """m+mm scores exactly as mm+m does, and releases of SentencePiece choose differently."""
        if ours != theirs and sorted(ours) == sorted(theirs) and self.spelling(ours) == self.spelling(theirs):
            self.tally.count("token ids", False)
            self.tally.near_ties.append(f"token ids of {text!r}: the same pieces in another order")
        else:
            self.tally.expect("token ids", text, ours, theirs)

    def spelling(self, ids):
        return "".join(self.reference.tokenizer.convert_ids_to_tokens(ids))
