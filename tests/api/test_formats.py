"""Markdown, XML, interface strings and typed markup through the daemon, read back with other parsers."""

import json
import random
import re
from xml.etree import ElementTree

import pytest
from daemon import FIXTURES, TOY_FIREFOX, TOY_FIREFOX_GZIPPED, Daemon
from markdown_shape import shape
from text_checks import check_case, check_reply, check_side, cut, sources

CASES = [json.loads(line) for line in (FIXTURES / "format-cases.jsonl").read_text("utf-8").splitlines()]
WORDS = ["the red car", "a cow sleeps.", "The house", "é 😀", "sees"]
GRAMMARS = {
    "markdown": (
        ["W I\n\n", "## W I\n\n", "- W I\n  W\n- [x] W\n\n", "> W I\n\n", "```c\n*x*\n```\n\n", "[l]: /u\n\n"]
        + ["W | W\n-|-\nW I | W\n\n", "W[^n]\n\n[^n]: W I\n\n", "<p title='W'>W</p>\n\n"],
        [
            "*W*",
            "__W `c`__",
            "~~W~~",
            '[W](/u "W")',
            "[l]",
            "![W](i)",
            "\\* &lt;",
            "<b>W</b>",
            "<http://a.b>",
        ],
    ),
    "xml": (
        ["<t>W I</t>", "<t k='v'><u>I W</u></t>", "<!-- c -->", "<c><![CDATA[W]]></c>"],
        ["<g id='1'>W</g>", "<x id='2'/>", "&amp; &#233;", "<bpt id='3'>b</bpt>W<ept id='3'>/b</ept>"],
    ),
    "html": (
        ["<p>W I</p>", "<img alt='W W'>", "<label>W</label><input placeholder=car>", "<pre>W</pre>"],
        ["<a title='W'>W</a>", "<img alt='W'>", "<code>c</code>", "&amp;"],
    ),
    "message": (
        ["W I. ", "W {n, plural, =0 {W} other {# W I}}. ", "{g, select, a {W} other {W}} W. "],
        ["{name}", "it''s", "'{'", "**W**", "&Open"],
    ),
    "text": (["W I. ", "W\\NI\n"], ["**W**", "[W](/u)", "[b]W[/b]", "$x^2$", "\\emph{W}"]),
}


def drawn(seeded, name):
    blocks, inlines = GRAMMARS[name]
    text = "".join(seeded.choices(blocks, k=3))
    text = re.sub(r"\bI\b|(?<=\\N)I", lambda _: " ".join(seeded.choices(inlines, k=2)), text)
    return re.sub(r"(?<![A-Z])W(?![A-Z])", lambda _: seeded.choice(WORDS), text)


def xml_shape(text):
    return sorted(
        (element.tag, *element.attrib.items()) for element in ElementTree.XML(f"<r>{text}</r>").iter()
    )


SHAPES = {
    "markdown": shape,
    "xml": xml_shape,
    "html": lambda text: sorted(re.findall(r"</?\w+|<pre>.*?</pre>| \w+=", text)),
    "message": lambda text: sorted(set(re.findall(r"\{\w+, \w+,|\{name\}|=0 \{|other \{|\*\*", text))),
    "text": lambda text: sorted(re.findall(r"\*\*|\]\(/u\)|\[/?b\]|\$x\^2\$|\\emph\{|\\N", text)),
}


@pytest.mark.parametrize("name", GRAMMARS)
def test_the_structure_survives_any_model_and_spans_index_both_texts(toy_t5, name):
    seeded = random.Random(name)
    for unit in "codepoints", "utf8", "utf16":
        texts = [drawn(seeded, name) for _ in range(3)]
        replies = toy_t5.post("translate", text=texts, format=name, target_lang="fr", offsets=unit)
        for text, reply in zip(texts, replies, strict=True):
            assert SHAPES[name](reply["translation"]) == SHAPES[name](text), (text, reply["translation"])
            check_reply(text, reply, unit)
            assert ("{#" in text) <= bool(re.search(r"#|\{n, number\}", reply["translation"]))


def test_the_structure_survives_a_pivot():
    with Daemon([TOY_FIREFOX, TOY_FIREFOX_GZIPPED]) as daemon:
        for name in GRAMMARS:
            seeded = random.Random(name)
            texts = [drawn(seeded, name) for _ in range(2)]
            replies = daemon.post("translate", text=texts, format=name, source_lang="fr", target_lang="de")
            for text, reply in zip(texts, replies, strict=True):
                assert SHAPES[name](reply["translation"]) == SHAPES[name](text), (text, reply["translation"])
                for sentence in reply["sentences"]:
                    check_side(text, sentence["source"], "codepoints")
                    check_side(reply["translation"], sentence["target"], "codepoints")


def test_an_attribute_is_a_sentence_inside_its_own(toy_t5):
    page = '<img alt="A cow."><p>The <a title="A house. A car.">red</a> car.</p>'
    reply = toy_t5.post("translate", text=page, format="html", target_lang="fr")
    assert sources(reply) == ["A cow.", 'The <a title="A house. A car.">red</a> car.', "A house.", "A car."]
    alt, host, first, second = (sentence["target"] for sentence in reply["sentences"])
    assert f'alt="{alt["text"]}"' in reply["translation"]
    assert f'title="{first["text"]} {second["text"]}"' in host["text"]
    events = toy_t5.events("translate", text=page, format="html", target_lang="fr")
    assert [data for name, data in events if name == "done"][0]["translation"] == reply["translation"]


def test_a_message_that_does_not_change_is_not_rearranged(toy_t5):
    text = "😀 {n, plural, one {#} other {# {unit}}} %"
    reply = toy_t5.post("translate", text=text, format="message", target_lang="fr")
    assert reply["translation"] == text
    for sentence in reply["sentences"]:
        assert cut(text, sentence["target"]["span"]) == sentence["target"]["text"]


@pytest.mark.parametrize("name", ["markdown", "xml", "html"])
def test_a_file_saved_on_windows_gives_the_same_result(toy_t5, name):
    text = drawn(random.Random(1), name) + "\n\nThe red\ncar.\n"
    text = "---\ntitle: The cow\n---\n" + text if name == "markdown" else text
    saved = "\ufeff" + text.replace("\n", "\r\n")
    clean, other = toy_t5.post("translate", text=[text, saved], format=name, target_lang="fr")
    assert other["translation"] == "\ufeff" + clean["translation"].replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("name", "text", "status", "detail"),
    [
        ("xml", "<a>\n<b></a>", 400, "line 2"),
        ("message", "{n, plural, one {a}}", 400, '"other"'),
        ("xml", "<a>" * 300, 413, "256"),
        ("markdown", ">" * 65, 413, "64"),
        ("message", "{a, select, other {" * 17, 413, "32"),
    ],
)
def test_bad_input_is_refused_with_its_cause(toy_t5, name, text, status, detail):
    assert detail in toy_t5.refusal(status, "translate", text=text, format=name, target_lang="fr")


def test_typed_markup_is_text_for_the_bare_model_and_in_a_string_to_keep(toy_t5):
    def read(**fields):
        reply = toy_t5.post("translate", text="**The** car", target_lang="fr", **fields)
        return reply["sentences"][0]["source"]["text"], reply["translation"]

    assert read()[0] == "The** car"
    assert read(guards=False)[0] == "**The** car"
    assert "**The**" in read(keep=["**The**"])[1]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reported_case(t5_small, case):
    translation = check_case(t5_small, case)["translation"]
    assert not [string for string in case.get("lacks", []) if string in translation]


@pytest.mark.parametrize(
    ("fields", "read"),
    [
        ({"text": "a well-\nknown hippo-\r\n potamus", "split": "paragraphs"}, "a well-known hippopotamus"),
        (
            {"text": "the pre-\nand post-war COVID-\n19", "split": "paragraphs"},
            "the pre- and post-war COVID-19",
        ),
        (
            {"text": "a <b>trans</b><i>lation</i> of <b>red</b><i>cars</i>", "format": "html"},
            "a translation of red cars",
        ),
        ({"text": "<i>un</i>able title<small>cars</small>", "format": "html"}, "unable title cars"),
        ({"text": "Show hi_dden files", "format": "message"}, "Show hidden files"),
    ],
)
def test_the_vocabulary_tells_one_word_from_two(t5_small, fields, read):
    def ids(**fields):
        return t5_small.post("translate", target_lang="fr", max_tokens=1, **fields)["sentences"][0]["source"][
            "ids"
        ]

    assert ids(**fields) == ids(text=read)


def test_emphasis_does_not_part_an_elided_word_from_the_next(t5_small):
    reply = t5_small.post(
        "translate", text="For _the_ time being, wait.", format="markdown", target_lang="fr"
    )
    assert "_l'instant_" in reply["translation"]


@pytest.mark.parametrize("name", ["user_id", "file_name", "App\\Network", "__init__"])
def test_a_name_is_no_markup(t5_small, name):
    reply = t5_small.post("translate", text=f"Invalid {name} value", format="message", target_lang="fr")
    assert name in reply["translation"]
