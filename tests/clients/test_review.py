"""Projected spans, risks, and the command that lists the worst pairs."""

import json

from command import run
from harness import CAR, MOUSE, SOURIS, VOITURE

GOOD, BAD = (MOUSE, SOURIS), (CAR, "Une vache voit 47.")


def test_spans_and_risks(client):
    spans = [(CAR.index("red"), CAR.index(" is"))]
    [span] = client.translate(CAR, target_lang="fr", spans=spans).projected
    assert VOITURE[slice(*span)] == "voiture rouge"
    good, bad = client.align_many([(CAR, VOITURE), BAD], target_lang="fr", spans=[spans, None], review=True)
    assert good.projected == [span]
    assert 0 <= good.review.risk < bad.review.risk <= 1
    assert [word.span for word in bad.review.target_words] == [
        word.span for word in bad.alignment.target_words
    ]


def test_the_worst_come_first_from_any_kind_of_file(daemon, client, tmp_path):
    risk = client.align(*BAD, target_lang="fr", review=True).review.risk
    files = {
        "pairs": "{} ||| {}\n\n{} ||| {}\n",
        "pairs.tsv": "\ufeff{}\t{}\r\n\r\n{}\t{}\r\n",
        "pairs.po": 'msgid "{}"\nmsgstr "{}"\nmsgid "{}"\nmsgstr "{}"\nmsgid "Hello."\nmsgstr ""\n',
        "sources": "{0}\n\n{2}\n",
        "targets": "{1}\n\n{3}\n\n",
    }
    for name, form in files.items():
        (tmp_path / name).write_text(form.format(*GOOD, *BAD))
    for names in (["pairs"], ["pairs.tsv"], ["pairs.po"], ["sources", "targets"]):
        status, lines, _ = run(daemon, "review", *(tmp_path / name for name in names))
        worst, best = (line.split("\t") for line in lines)
        assert (status, worst[:4], best[1:4]) == (0, [f"{risk:.3f}", "3", *BAD], ["1", *GOOD])
        assert "47" in worst[4]
    [line] = run(daemon, "review", tmp_path / "pairs", "--top", 1, "--format", "jsonl")[1]
    assert (json.loads(line)["line"], json.loads(line)["review"]["risk"]) == (3, risk)


def test_what_cannot_be_scored_is_named(daemon, tmp_path):
    status, lines, errors = run(daemon, "review", stdin=f"{CAR}\n{CAR} |||\n")
    assert (status, len(lines)) == (1, 1) and "line 1: not scored" in errors
    (tmp_path / "short").write_text(f"{VOITURE}\n")
    status, _, errors = run(daemon, "review", "-", tmp_path / "short", stdin=f"{CAR}\n{MOUSE}\n")
    assert status == 2 and "only one has a line 2" in errors
