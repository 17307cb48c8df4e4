"""PO files, read back by polib and checked by gettext."""

import random
import subprocess

import polib
import pytest
from pretend import Translator, by_table, copying, scrambling, shouting, translated


def header(language="fr", forms="nplurals=2; plural=(n > 1);", charset="UTF-8"):
    fields = [
        f"Language: {language}",
        f"Content-Type: text/plain; charset={charset}",
        f"Plural-Forms: {forms}",
    ]
    return 'msgid ""\nmsgstr ""\n' + "".join(f'"{field}\\n"\n' for field in fields) + "\n"


TEMPLATE = header("", "nplurals=INTEGER; plural=EXPRESSION;", "CHARSET")
FILES = '#, c-format\nmsgid "one file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'


def compiles(text):
    command = ["msgfmt", "--check", "--use-fuzzy", "-o", "/dev/null", "-"]
    ended = subprocess.run(command, input=text.encode(), capture_output=True)
    assert ended.returncode == 0, ended.stderr.decode() + text


def checked(text):
    compiles(text)
    return polib.pofile(text)


def test_only_what_is_untranslated_changes():
    body = """#no space
#: a.c:1
#,c-format
#| msgid "old"
msgctxt "menu"
msgid ""
"open %s "
"now\\n"
msgstr {}

{}msgid   "bell\\a \\033[1m"
msgstr {}

#, fuzzy
msgid "guess"
msgstr "deviné"

msgid "done"
msgstr ""
"fa"   
"it"

#, python-format
#~ msgid "gone"
#~ msgstr ""

{}msgid "last"
msgstr {}
# the end"""  # noqa: W291
    before = header() + body.format('""', "", '""', "", '""')
    after = body.format('"OPEN %s NOW\\n"', "#, fuzzy\n", '"BELL\\007 \\033[1M"', "#, fuzzy\n", '"LAST"')
    after = header() + after.replace("#,c-format", "#, fuzzy,c-format")
    assert translated("po", before) == after
    assert translated("po", after) == after
    compiles(after)
    windows = "\ufeff" + before.replace("\n", "\r\n")
    assert translated("po", windows) == "\ufeff" + after.replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("language", "sent"),
    [
        ("fr", ["one file", "2 files"]),
        ("pt-BR", ["one file", "2 files"]),
        ("ja", ["2 files"]),
        ("ro", ["one file", "2 files", "20 files"]),
        ("ru", ["21 files", "2 files", "5 files"]),
        ("ar", ["0 files", "one file", "2 files", "3 files", "11 files", "100 files"]),
    ],
)
def test_a_template_gets_the_plural_forms_of_the_target(language, sent):
    translator = Translator(copying, language)
    catalogue = checked(translated("po", TEMPLATE + FILES, translator))
    assert [passage.text for passage in translator.passages[::2]] == sent
    assert list(catalogue[0].msgstr_plural.values()) == [
        one if one == "one file" else "%d files" for one in sent
    ]
    assert catalogue.metadata["Language"] == language.replace("-", "_")
    assert catalogue.metadata["Plural-Forms"].startswith(f"nplurals={len(sent)};")


@pytest.mark.parametrize(
    ("counted", "plain"), [("deux@0 fichiers@1", "faux@0"), ("fichiers@1", "%d@0 fichiers@1")]
)
def test_a_plural_keeps_its_translated_forms_and_survives_a_count_in_words_or_lost(counted, plain):
    model = by_table({"2 files": counted, "%d files": plain})
    [entry] = checked(translated("po", header() + FILES.replace('[0] ""', '[0] "un seul"'), model))
    assert (entry.msgstr_plural, entry.fuzzy) == ({0: "un seul", 1: "%d fichiers"}, True)


@pytest.mark.parametrize(
    ("flag", "source", "written", "kept"),
    [
        ("c", "%s has %lu of 100%%", "%lu@2 of@3 100%%@4 %s@0", "%2$lu of 100%% %1$s"),
        ("c", "%s has %d", "%s@0 a@1", ""),
        ("c", "half", "50@0 %@0", ""),
        ("c", "%*s has %d", "%d@2 %*s@0", ""),
        ("python", "%s has %d", "%d@2 %s@0", ""),
        ("python", "%(a)s has %(b)d", "%(b)d@2 %(a)s@0", "%(b)d %(a)s"),
        ("python-brace", "{name} left", "{nom}@0 parti@1", ""),
        ("java", "the man {0}", "l'homme@1 {0}@2", "l''homme {0}"),
        ("qt", "%1 of %2", "%2@2 %1@0", "%2 %1"),
        ("no-c", "50% done", "50@0 %@0", "50 %"),
    ],
)
def test_a_translation_that_would_break_the_program_is_mended_or_left_out(flag, source, written, kept):
    translator = Translator(by_table({source: written}))
    text = f'{header()}#, {flag}-format\nmsgid "{source}"\nmsgstr ""\n'
    [entry] = checked(translated("po", text, translator))
    assert (entry.msgstr, entry.fuzzy) == (kept, bool(kept))
    assert [line for line, _ in translator.failures] == ([] if kept else [8])


def test_a_sentence_that_was_wrapped_by_hand_is_translated_whole():
    usage = (
        "  -s, --separate --and-a-long-option-that-fills-the-line\n"
        "      consider the files as separate rather than as one single,\n"
        "      continuous long stream.\n"
        "  add     put a file into the index of all the things here\n"
        "  remove  take it out\n"
    )
    text, translator = header() + str(polib.POEntry(msgid=usage)), Translator(shouting)
    assert checked(translated("po", text, translator))[0].msgstr == usage.upper()
    assert translator.passages[0].text == usage.replace("single,\n     ", "single,")


def test_the_declared_charset_is_read_and_becomes_utf8():
    text = header(charset="ISO-8859-1") + 'msgid "summer"\nmsgstr "été"\n'
    assert translated("po", text.encode("latin-1")) == text.replace("ISO-8859-1", "UTF-8")


def test_a_file_without_a_header_gets_one():
    assert checked(translated("po", FILES, target_lang="de")).metadata["Language"] == "de"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (header() + 'msgid "open\nmsgstr ""\n', "line 7: expected"),
        (header() + "msgid “open”\nmsgstr “”\n", "line 7: expected"),
        (header() + 'msgid "a"\n\nmsgid "b"\nmsgstr ""\n', "line 7: this msgid has no msgstr"),
        (header() + 'msgid "a"\nmsgstr ""\nmsgstr ""\n', "line 9: it is out of place"),
        (header("de") + 'msgid "a"\nmsgstr "b"\n', "translations into de"),
        ((header() + 'msgid "é"\nmsgstr ""').encode("cp1252"), "line 7: it is not in UTF-8"),
    ],
)
def test_a_bad_file_names_its_line(text, cause):
    with pytest.raises(ValueError, match=cause):
        translated("po", text)


def drawn_catalogue(rng):
    words = ["file", "it's", '"x"', "a\\b", "%s", "{0}", "\t", "\n", "é", "\f", "long " * 20]
    catalogue = polib.pofile(header())
    for number in range(25):
        text = "".join(rng.choice(words) + " " * rng.randrange(2) for _ in range(rng.randrange(6)))
        entry = polib.POEntry(msgid=f"{text}n{number}", obsolete=rng.random() < 0.1)
        entry.msgctxt, entry.comment = rng.choice([None, "", "menu"]), rng.choice(["", "a note"])
        entry.flags = rng.choice([[], ["no-wrap"], ["c-format"] * ("\\" not in text)])
        if rng.random() < 0.3:
            entry.msgid_plural, entry.msgstr_plural = f"{entry.msgid}s", {0: "", 1: ""}
        elif rng.random() < 0.3:
            entry.msgstr = f"{entry.msgid} fait"
        catalogue.append(entry)
    return str(catalogue)


@pytest.mark.parametrize("seed", range(12))
def test_any_catalogue_with_any_model(seed):
    text = drawn_catalogue(random.Random(seed))
    copied, scrambled = (checked(translated("po", text, model)) for model in (copying, scrambling))
    for before, copy, other in zip(polib.pofile(text), copied, scrambled, strict=True):
        for after in (copy, other):
            same = ("msgid", "msgid_plural", "msgctxt", "comment", "obsolete")
            assert [getattr(after, name) for name in same] == [getattr(before, name) for name in same]
            assert [flag for flag in after.flags if flag != "fuzzy"] == before.flags
        if before.msgstr or before.obsolete:
            assert str(copy) == str(other) == str(before)
        else:
            forms = list(copy.msgstr_plural.values()) or [copy.msgstr]
            assert copy.fuzzy and forms == list(filter(None, [before.msgid, before.msgid_plural]))
