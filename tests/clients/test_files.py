"""The command on files of each kind, and on folders."""

import json

import pytest
from command import forward, run
from harness import CAR, MOUSE, SOURIS, VOITURE

PO = 'msgid ""\nmsgstr ""\n"Language: fr\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n\n'
XLIFF = '<xliff version="1.2"><file source-language="en-GB" target-language="fr-CA">\n{}</file></xliff>'
MARKED = '<target state="needs-review-translation" state-qualifier="mt-suggestion">'
TIMES = ["00:00:01{0}000 --> 00:00:02{0}000", "00:00:02{0}000 --> 00:00:03{0}500"]
SRT, VTT = (f"1\n{TIMES[0].format(mark)}\n{{}}\n\n2\n{TIMES[1].format(mark)}\n{{}}\n" for mark in ",.")
HALVES = [("The red car", "is parked outside."), ("La voiture rouge", "est garée dehors.")]
FILES = {
    "a.MD": [f"# {one}\n\n    {CAR}\n\n- {other}\n" for one, other in [(MOUSE, CAR), (SOURIS, VOITURE)]],
    "a.html": [f"<p>{text}</p>\n<pre>{CAR}</pre>\n" for text in (MOUSE, SOURIS)],
    "po/a.po": [f'{PO}msgid "{CAR}"\nmsgstr ""\n', f'{PO}#, fuzzy\nmsgid "{CAR}"\nmsgstr "{VOITURE}"\n'],
    "a.xlf": [
        XLIFF.format(f"<trans-unit><source>{CAR}</source>{target}</trans-unit>")
        for target in ("", f"{MARKED}{VOITURE}</target>")
    ],
    "a.json": [json.dumps({"a": {MOUSE: text}}, indent=1, ensure_ascii=False) for text in (CAR, VOITURE)],
    "a.srt": [SRT.format(*halves) for halves in HALVES],
    "a.vtt": ["WEBVTT\n\n" + VTT.format(*halves) for halves in HALVES],
    "a.txt": [f"{MOUSE}\n\n", f"{SOURIS}\n\n"],
    "img/a.png": ["\0The red car"] * 2,
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)


def read(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in files}


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "windows"]
)
def test_a_folder_of_every_kind(daemon, tmp_path, saved):
    sources = {name: saved(source) for name, (source, _) in FILES.items()} | {".git/a.md": CAR}
    write(tmp_path / "in", sources)
    status, _, errors = run(daemon, "translate", tmp_path / "in", "-o", tmp_path / "out", "--progress")
    assert status == 0 and "100%" in errors and "translated 8 of 8 files, and copied 1" in errors
    assert read(tmp_path / "out") == {name: saved(target) for name, (_, target) in FILES.items()}
    assert read(tmp_path / "in") == sources


def test_what_decides_the_kind_and_the_language(daemon, tmp_path):
    write(tmp_path, {"a.md": f"    {MOUSE}\n", "a.strings": FILES["po/a.po"][0]})
    assert run(daemon, "translate", tmp_path / "a.md")[1] == [f"    {MOUSE}"]
    for option in (["--input-format", "lines"], ["--format", "text"]):
        assert run(daemon, "translate", tmp_path / "a.md", *option)[1] == [SOURIS]
    assert run(daemon, "translate", tmp_path / "a.md", "--resume", "-o", tmp_path / "b.md")[0] == 0
    assert (tmp_path / "b.md").read_text() == f"{SOURIS}\n"
    filled = run(daemon, "translate", tmp_path / "a.strings", "--input-format", "po", target=None)[1]
    assert filled == FILES["po/a.po"][1].splitlines()
    source, target = FILES["a.srt"]
    assert (
        run(daemon, "translate", "--input-format", "SRT", stdin=source, target="French")[1]
        == target.splitlines()
    )


def test_a_page_in_another_encoding_says_what_it_is_now_in(daemon):
    page = f'<meta charset="windows-1252"><p>{CAR}</p><!-- é -->\n'
    given = ["translate", "--input-format", "html", "--encoding", "cp1252"]
    assert run(daemon, *given, stdin=page.encode("cp1252"))[1] == [
        f'<meta charset="utf-8"><p>{VOITURE}</p><!-- é -->'
    ]


def test_a_bad_file_or_string_stops_no_other(daemon, tmp_path):
    strings = {"a": CAR, "b": "{n, plural, one {a}", "c": "\ud800"}
    write(
        tmp_path / "in", {"a.json": json.dumps(strings, indent=1), "b.json": "{\n,", "c.md": b"\n\xe9t\xe9"}
    )
    status, _, errors = run(daemon, "translate", tmp_path / "in", "-o", tmp_path / "in/fr")
    assert status == 1
    assert {name: json.loads(text) for name, text in read(tmp_path / "in/fr").items()} == {
        "a.json": strings | {"a": VOITURE}
    }
    for place in (
        "a.json: line 3",
        "a.json: line 4",
        "b.json: not written: line 2",
        "c.md: not written: line 2",
    ):
        assert place in errors


def test_no_input_is_overwritten_and_nothing_is_left_half_written(daemon, scripted, tmp_path):
    files = {"a.json": json.dumps([CAR, MOUSE]), "sub/a.json": "[]", "old.json": "[1]"}
    write(tmp_path, files)
    (tmp_path / "link.json").symlink_to("a.json")
    before = read(tmp_path)
    for source, output in [
        ("a.json", "link.json"),
        ("a.json", "."),
        (".", "."),
        (".", "sub"),
        (".", "a.json"),
    ]:
        status, _, errors = run(daemon, "translate", tmp_path / source, "-o", tmp_path / output)
        assert status == 2 and errors.count("\n") == 1 and "-o" in errors
    dying = scripted(lambda path, body: None if MOUSE.encode() in body else forward(daemon, path, body))
    given = [
        "translate",
        tmp_path / "a.json",
        "-o",
        tmp_path / "old.json",
        "--batch-size",
        1,
        "--retry-for",
        0,
    ]
    assert run(dying, *given)[0] == 2
    assert read(tmp_path) == before
