#!/usr/bin/env python3
"""Empties real PO files, has the command fill them, and holds each result to gettext's own checks."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polib

LEAST_FILLED = 0.97  # leaving an entry out is no way to keep its placeholders
PLACEHOLDER = re.compile(
    r"%(?:\d+\$|\(\w+\))?[-+#0]*(?:\*|\d+)?(?:\.(?:\*|\d+))?(?:<\w+>|(?:hh|ll|[hlLjzt])?[A-Za-z])|%\d|\{\w*\}"
)


def placeholders(text):
    return sorted(re.sub(r"^%\d+\$", "%", found) for found in PLACEHOLDER.findall(text.replace("%%", "")))


def emptied(path, folder):
    catalogue = polib.pofile(path)
    for entry in catalogue:
        entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
        entry.flags = [flag for flag in entry.flags if flag != "fuzzy"]
    catalogue.save(folder / "empty.po")
    return folder / "empty.po"


def keeps_placeholders(entry):
    allowed = [placeholders(source) for source in (entry.msgid, entry.msgid_plural) if source]
    return all(placeholders(text) in allowed for text in entry.msgstr_plural.values() or [entry.msgstr])


def check(path, options, folder):
    output, started = folder / "filled.po", time.monotonic()
    command = [sys.executable, "-m", "searchlight_client", "translate", emptied(path, folder), "-o", output]
    ended = subprocess.run([*command, *options], capture_output=True, text=True)
    seconds = time.monotonic() - started
    if ended.returncode > 1:
        raise SystemExit(ended.stderr)
    # Without --use-fuzzy, msgfmt would check none of the new translations.
    verdict = subprocess.run(
        ["msgfmt", "--check", "--use-fuzzy", "-o", "/dev/null", output], capture_output=True, text=True
    )
    entries = [entry for entry in polib.pofile(output) if not entry.obsolete]
    filled = [entry for entry in entries if entry.fuzzy]
    damaged = [entry for entry in filled if not keeps_placeholders(entry)]
    outcome = "fails" if verdict.returncode else "passes"
    print(f"{path}: {outcome}; {len(filled)} of {len(entries)} in {seconds:.1f} s, {len(damaged)} damaged")
    for line in ended.stderr.splitlines():
        if found := re.search(r"line (\d+): left untranslated: (.*)", line):
            entry = [one for one in polib.pofile(folder / "empty.po") if one.linenum <= int(found[1])][-1]
            print(f"    {entry.msgid[:200]!r}: {found[2]}")
    for entry in damaged:
        print(f"    {entry.msgid!r} became {entry.msgstr or entry.msgstr_plural!r}")
    print(verdict.stderr if verdict.returncode else "", end="")
    return not (verdict.returncode or damaged) and len(filled) >= LEAST_FILLED * len(entries)


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to searchlight-client.")
    parser.add_argument("files", type=Path, nargs="+")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        passed = [check(path, options, Path(folder)) for path in arguments.files]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
