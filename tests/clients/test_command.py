"""The command, line for line."""

import json
import signal
import subprocess
import threading

import pytest
from command import arguments, forward, run
from harness import (
    CAR,
    MOUSE,
    NO_ATTENTION,
    PATIENCE,
    SOURIS,
    TOY_MARIAN,
    TOY_T5,
    VOITURE,
    Daemon,
    environment,
)

NUMBERED = [f"The school likes {number}." for number in range(10, 50)]


@pytest.fixture(scope="module")
def translated(daemon):
    return [item["translation"] for item in daemon.post("translate", text=NUMBERED, target_lang="fr")]


def test_untidy_input_gives_the_same_lines(daemon):
    text = f"\ufeff{CAR}\r\n\r\n \t{MOUSE} \r\n\ufeff{CAR} {MOUSE}"
    assert run(daemon, "translate", stdin=text) == (0, [VOITURE, "", SOURIS, f"{VOITURE} {SOURIS}"], "")
    assert run(daemon, "translate", "--encoding", "utf-16", stdin=CAR.encode("utf-16"))[:2] == (0, [VOITURE])


def test_failed_lines_are_empty_and_named(daemon, client):
    pair = f"{CAR} ||| {VOITURE}"
    bad = [CAR, f"{pair} ||| x", f"{CAR}\t{VOITURE}", f"{pair}\r{pair}", "x " * 3000 + "||| x"]
    text = "\n".join([pair, *bad, "", f"{CAR} |||", f"{CAR}|||{VOITURE}", ""]).encode() + pair.encode(
        "latin-1"
    )
    status, lines, errors = run(daemon, "align", stdin=text)
    links = client.align(CAR, VOITURE, target_lang="fr").alignment.pharaoh
    assert (status, lines) == (1, [links, *[""] * 7, links, ""])
    causes = {2: "found 0", 3: "found 2", 4: "--tsv", 5: "carriage return", 6: "tokens", 10: "--encoding"}
    for (number, cause), message in zip(causes.items(), errors.splitlines(), strict=False):
        assert f"line {number}: " in message and cause in message
    assert errors.endswith("6 of 10 lines failed and were left empty: 2, 3, 4, 5, 6, 10\n")


def test_formats(daemon, client):
    status, [line], _ = run(
        daemon, "align", "--tsv", "--format", "jsonl", "--matrix", stdin=f"{CAR}\t{VOITURE}\n"
    )
    expected = daemon.post("align", text=CAR, target=VOITURE, target_lang="fr")
    assert (status, json.loads(line)) == (0, {"line": 1, "text": CAR} | expected)
    links = client.translate(CAR, target_lang="fr").pharaoh
    assert run(daemon, "translate", "--format", "pharaoh", stdin=f"{CAR}\n\n")[1] == [
        f"{VOITURE} ||| {links}",
        "",
    ]


def test_the_bar_and_warnings(daemon, tmp_path):
    (tmp_path / "in").write_text(f"\n{CAR}\n{CAR}\n")
    status, lines, errors = run(daemon, "translate", tmp_path / "in", "--progress", "--max-tokens", 2)
    assert (status, len(lines)) == (0, 3)
    assert "3/3" in errors and "warning `length` on 2 lines, first on line 2" in errors


def test_doubtful_pairs_are_aligned_with_a_warning(daemon):
    lines = [
        f"{CAR}\t",
        f'"A ""red"" car."\t{VOITURE}',
        f"The\xa0mouse sleeps.\t{SOURIS}",
        '"Hello."\t"Bonjour."',
    ]
    status, links, errors = run(daemon, "align", "--tsv", stdin="\n".join(lines))
    assert status == 0 and [bool(line) for line in links[:3]] == [False, True, True]
    for number, code in enumerate(["empty", "quoted", "space"], 1):
        assert f"warning `{code}` on 1 line, first on line {number}" in errors


def test_batches_overlap_and_come_out_in_order(daemon, scripted, translated):
    last_has_come, overlapped = threading.Event(), []

    def answer(path, body):
        if NUMBERED[-1].encode() in body:
            last_has_come.set()
        if NUMBERED[0].encode() in body:
            overlapped.append(last_has_come.wait(60))
        return forward(daemon, path, body)

    assert run(scripted(answer), "translate", "--batch-size", 10, stdin="\n".join(NUMBERED))[:2] == (
        0,
        translated,
    )
    assert overlapped == [True]


def test_small_limits_fail_only_the_lines_past_them(translated):
    limits = ["--max-items", 7, "--max-sentences", 8, "--max-queue", 1, "--max-body-bytes", 2000]
    lines = [*NUMBERED[:5], "y" * 5000, *[f"{MOUSE} {MOUSE} {MOUSE}"] * 4, *NUMBERED[5:10], f"{MOUSE} " * 9]
    with Daemon([TOY_T5], *limits) as tight:
        status, output, errors = run(tight, "translate", stdin="\n".join(lines))
    assert (status, output) == (
        1,
        [*translated[:5], "", *[f"{SOURIS} {SOURIS} {SOURIS}"] * 4, *translated[5:10], ""],
    )
    assert "--max-body-bytes" in errors and "--max-sentences" in errors


def test_a_run_that_cannot_start_touches_nothing(daemon, tmp_path):
    source, target = tmp_path / "in", tmp_path / "out"
    for path in (source, target):
        path.write_text("precious ||| précieux\n")
    for given, cause in [
        (["-o", source], "same file"),
        (["-o", target, "--source-lang", "tlh"], "tlh"),
        (["-o", target, "--model", NO_ATTENTION], "attention"),
        (["-o", target, "--resume"], "nothing to resume"),
    ]:
        status, _, errors = run(daemon, "align", source, *given)
        assert status == 2 and cause in errors and errors.count("\n") == 1
    assert source.read_text() == target.read_text() == "precious ||| précieux\n"


def test_resume(daemon, scripted, translated, tmp_path):
    source, target = tmp_path / "in", tmp_path / "out"
    text = "\n".join(["bad\0", *NUMBERED]) + "\n"
    source.write_text(text)
    command = ["translate", source, "-o", target, "--batch-size", 5, "--retry-for", 0]
    dying = scripted(
        lambda path, body: None if NUMBERED[20].encode() in body else forward(daemon, path, body)
    )
    status, _, errors = run(dying, *command)
    assert status == 2 and "stopped after 20 lines; add --resume" in errors
    with target.open("a") as file:
        file.write("half a li")

    assert "is unfinished" in run(daemon, *command)[2]
    assert 'model "toy-t5" (now "toy-marian")' in run(daemon, *command, "--resume", "--model", TOY_MARIAN)[2]
    source.write_text(text.replace("11", "12"))
    assert "input have changed" in run(daemon, *command, "--resume")[2]
    source.write_text(text)

    bodies = []
    watched = scripted(lambda path, body: bodies.append(body) or forward(daemon, path, body))
    status, _, errors = run(watched, *command, "--resume")
    assert status == 1 and errors.endswith("1 of 41 lines failed and were left empty: 1\n")
    assert target.read_text().split("\n") == ["", *translated, ""]
    assert [line for line in NUMBERED if line.encode() in b"".join(bodies)] == NUMBERED[19:]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


def test_a_pipe_is_answered_line_by_line_and_ctrl_c_ends_it(daemon):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        arguments(daemon, "translate", "--batch-size", 1),
        env=environment(),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs inherit "ignore"
        **pipes,
    ) as process:
        process.stdin.write(f"{MOUSE}\n".encode())
        process.stdin.flush()
        assert process.stdout.readline().decode() == f"{SOURIS}\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(PATIENCE), process.stderr.read()) == (130, b"")


def test_two_windows_files_can_be_pasted_into_pairs(daemon, client):
    pasted = f"\ufeff{CAR}\r\t\ufeff{VOITURE}\r\n{MOUSE}\r\t{SOURIS}\r\n"
    pairs = client.align_many([(CAR, VOITURE), (MOUSE, SOURIS)], target_lang="fr")
    assert run(daemon, "align", "--tsv", stdin=pasted) == (0, [pair.alignment.pharaoh for pair in pairs], "")
