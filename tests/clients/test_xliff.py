"""XLIFF files, read back by ElementTree."""

import random
import re
from xml.etree import ElementTree

import pytest
from pretend import Translator, copying, scrambling, shouting, translated

MARK = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


def version_1(body, target=' target-language="fr"'):
    return (
        "<?xml version='1.0'?>\n<xliff version='1.2' xmlns='urn:oasis:names:tc:xliff:document:1.2'>\n"
        f"<file source-language='en' original='a'{target}><body>\n{body}\n</body></file></xliff>\n"
    )


def unit(source, rest=""):
    return f"<trans-unit id='1'><source>{source}</source>{rest}</trans-unit>"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (unit("red"), unit("red", f"<target {MARK}>RED</target>")),
        (unit("red", "<target />"), unit("red", f"<target {MARK}>RED</target>")),
        (unit("red", "<target state='new'>red</target>"), unit("red", f"<target {MARK}>RED</target>")),
        (unit("a &amp; b"), unit("a &amp; b", f"<target {MARK}>A &amp; B</target>")),
        (unit("<![CDATA[a < b]]>"), unit("<![CDATA[a < b]]>", f"<target {MARK}><![CDATA[A < B]]></target>")),
        (
            "<trans-unit>\n\t<source>a</source>\n\t<note/>\n</trans-unit>",
            f"<trans-unit>\n\t<source>a</source>\n\t<target {MARK}>A</target>\n\t<note/>\n</trans-unit>",
        ),
        (
            unit("a", "<seg-source><mrk mtype='seg'>a</mrk> </seg-source><target><mrk/></target>"),
            unit(
                "a",
                "<seg-source><mrk mtype='seg'>a</mrk> </seg-source>"
                f"<target {MARK}><mrk mtype='seg'>A</mrk> </target>",
            ),
        ),
        (unit("red", "<target state='new'>rouge</target>"), None),
        (unit("red", "<target>red</target><alt-trans><source>b</source></alt-trans>"), None),
        (f"<group translate='no'>{unit('red')}</group>", None),
        (unit("<x id='1'/> "), None),
    ],
)
def test_only_what_is_untranslated_changes(before, after):
    assert translated("xliff", version_1(before)) == version_1(after or before)


def test_version_2_with_a_prefix():
    def file(language, mark, target):
        return (
            f'<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"{language}>'
            f'<x:file id="f"><x:unit id="1"><x:segment{mark}><x:source>red</x:source>{target}</x:segment>'
            "<x:ignorable><x:source>b</x:source></x:ignorable></x:unit></x:file></x:xliff>"
        )

    mark = ' state="translated" subState="searchlight:needs-review"'
    after = file(' trgLang="fr"', mark, "<x:target>RED</x:target>")
    assert translated("xliff", file("", ' state="initial"', "")) == after


def test_each_source_goes_in_the_format_that_suits_it():
    tag = '<x id="N" equiv-text="{{ n }}"/>'
    sources = [
        "_Save",
        "a <g id='1'>b</g>",
        "a\n  b",
        "<![CDATA[<p>a</p>]]>",
        f"{{n, plural, other {{{tag} a}}}}",
    ]
    translator = Translator(shouting)
    result = translated("xliff", version_1("".join(map(unit, sources))), translator)
    assert [passage.format for passage in translator.passages] == ["message", "xml", "xml", "html", "message"]
    assert translator.passages[-1].text == "{n, plural, other {{xliff0} a}}"
    assert f"{{n, PLURAL, OTHER {{{tag} a}}}}</target>" in result


@pytest.mark.parametrize(
    ("language", "targets"),
    [("fr", ["A FILE", "%d FILES"]), ("ru", ["%d FILES"] * 3), ("ja", ["%d FILES", None])],
)
def test_a_group_of_plurals_gets_the_forms_of_the_target(language, targets):
    units = [unit(text).replace("'1'", f"'f[{n}]'") for n, text in enumerate(["a file", "%d files"])]
    text = version_1(f"<group restype='x-gettext-plurals'>{''.join(units)}</group>", "")
    found = ElementTree.fromstring(translated("xliff", text, target_lang=language)).findall(
        ".//{*}trans-unit"
    )
    assert [(one.get("id"), one.findtext("{*}target")) for one in found] == [
        (f"f[{n}]", target) for n, target in enumerate(targets)
    ]


def test_no_entity_is_expanded_or_fetched(tmp_path):
    (tmp_path / "other").write_text("elsewhere")
    entities = f'<!DOCTYPE xliff [<!ENTITY a "inner"><!ENTITY b SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    translator = Translator(copying)
    result = translated("xliff", version_1(unit("x &a; &b;")).replace("?>", f"?>{entities}"), translator)
    assert [passage.text for passage in translator.passages] == ["x &a; &b;"]
    assert ">x &a; &b;</target>" in result


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (version_1(unit("a & b")), "line 4, column 31: not well-formed"),
        (version_1(unit("<g>" * 200)), "line 4: elements are nested more than 100 deep"),
        (version_1("<trans-unit/>"), "line 4: this <trans-unit> has no <source>"),
        (version_1(unit("a", "<target>b</target>"), " target-language='de'"), "translations into de"),
        ("<html/>", "not <xliff>"),
    ],
)
def test_a_bad_file_names_its_line(text, cause):
    with pytest.raises(ValueError, match=cause):
        translated("xliff", text)


@pytest.mark.parametrize("seed", range(20))
def test_any_file_with_any_model(seed):
    rng = random.Random(seed)
    words = [
        "é",
        "漢",
        "&lt;",
        "&#65;",
        "'",
        "<x id='a>b'/>",
        "<g id='1'>b</g>",
        "<!-- c -->",
        "\n",
        "<![CDATA[<]]>",
    ]
    sources = ["a" + " ".join(rng.choices(words, k=rng.randrange(4))) for _ in range(12)]
    text = version_1("".join(unit(source) + rng.choice(["", "\n\t"]) for source in sources))
    text = rng.choice(["", "\ufeff"]) + text.replace("\n", rng.choice(["\n", "\r\n"]))
    copied = translated("xliff", text, copying)
    assert len(re.findall(rf"(?s)<source>(.*?)</source><target {MARK}>\1</target>", copied)) == 12
    for result in (copied, translated("xliff", text, scrambling)):
        assert len(ElementTree.fromstring(result.encode()).findall(".//{*}target")) == 12
        assert re.sub("(?s)<target .*?</target>", "", result) == text
