"""SRT and WebVTT, and how a sentence is dealt back to its cues."""

import random
import re

import pytest
from pretend import Translator, by_table, copying, scrambling, shouting, translated


def subtitles(kind, cues, pause=0):
    blocks = ["WEBVTT - a title", "NOTE not this", "STYLE\n::cue { color: red }"] if kind == "vtt" else []
    for number, text in enumerate(cues):
        start = number * (1 + pause)
        times = f"00:00:{start:02},000 --> 00:00:{start + 1:02},000"
        blocks.append(
            f"{number + 1}\n{times if kind == 'srt' else times.replace(',', '.') + ' line:0'}\n{text}"
        )
    return "\n\n".join(blocks) + "\n"


def texts_of(result):
    return [text.strip("\n") for text in re.split(r"\d+\n00:00:.*\n", result)[1:]]


@pytest.mark.parametrize(
    ("cues", "table", "dealt"),
    [
        (
            ["I saw the red", "car near", "home. Go."],
            {
                "I saw the red car near home.": "J'ai@0 vu@1 la@2 voiture@4 tout@5 près@5 de@5 chez@6 moi.@6",
                "Go.": "Va.@0",
            },
            ["J'ai vu la", "voiture tout près de", "chez moi. Va."],
        ),
        (["Thank you", "very much."], {"Thank you very much.": "Merci.@0"}, ["Merci.", "Merci."]),
        (["Is it", "so?"], {"Is it so?": "Est-ce@0 vrai@1 ?@2"}, ["Est-ce", "vrai ?"]),
        (["I think...", "...we go."], {"I think we go.": "Je@0 dis@1 va.@3"}, ["Je dis...", "...va."]),
        (
            ["{\\an8}the <i>red</i> car"],
            {"the red car": "la@0 voiture@2 rouge@1"},
            ["{\\an8}la voiture <i>rouge</i>"],
        ),
        (
            ["<i>the red</i>\n<i>car goes</i>"],
            {"the red car goes": "la@0 rouge@1 auto@2 va@3"},
            ["<i>la rouge</i>\n<i>auto va</i>"],
        ),
        (["- Yes\n- No"], {"Yes": "Oui@0", "No": "Non@0"}, ["- Oui\n- Non"]),
        (["a b\nc d"], {"a b c d": "un@0 deux@1 trois@2"}, ["un deux\ntrois"]),
    ],
    ids=["links", "too-few", "punctuation", "ellipsis", "tags", "italic-lines", "speakers", "lines"],
)
def test_dealing(cues, table, dealt):
    assert translated("srt", subtitles("srt", cues), by_table(table)) == subtitles("srt", dealt)


@pytest.mark.parametrize(
    ("cues", "pause", "sent"),
    [
        (["I saw", "John."], 0, ["I saw John."]),
        (["Part one", "John came."], 5, ["Part one", "John came."]),
        (["I saw", "him."], 5, ["I saw him."]),
        (["[door slams]\nWho is", "there?", "MAN: Me"], 0, ["[door slams]", "Who is there?", "MAN: Me"]),
        (["♪ La la ♪", "♪ Oh oh ♪", "♪♪", "42"], 0, ["La la", "Oh oh"]),
        (["<v Ann>Tom &amp;", "<v Ann>his cat", "<v Bob>and me"], 0, ["Tom & his cat", "and me"]),
        (["我看见了", "一辆车。"], 0, ["我看见了一辆车。"]),
    ],
)
def test_what_is_translated_together(cues, pause, sent):
    translator = Translator(shouting)
    translated("vtt", subtitles("vtt", cues, pause), translator)
    assert [passage.text for passage in translator.passages] == sent


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_untidy_files_keep_their_habits(kind):
    before, after = (subtitles(kind, cues) for cues in (["a b", "", "c."], ["A B", "", "C."]))
    for untidy in (
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n"),
        lambda text: text.replace("\n\n", "\n\n\n") + "\n\n",
        str.rstrip,
    ):
        assert translated(kind, untidy(before)) == untidy(after)


@pytest.mark.parametrize("kind", ["srt", "vtt"])
@pytest.mark.parametrize("cue", range(3))
def test_malformed_times_name_their_line(kind, cue):
    text = subtitles(kind, ["a", "b", "c"]).replace(f"--> 00:00:0{cue + 1}", "--> 0x")
    line = text.count("\n", 0, text.index("0x")) + 1
    with pytest.raises(ValueError, match=f"line ({line}|{line - 1}): "):
        translated(kind, text)


def drawn_cue(rng, kind):
    words = ["red", "car", "Tom", "goes.", "why?", "é", "<i>big one</i>", "<b><u>x</u></b>", "12"]
    words += (
        ["&lt;", "<c.loud>now</c>", "<00:00:01.500>then"] if kind == "vtt" else ['<font color="red">a</font>']
    )
    leads = ["", "", "", "- ", "♪ "]
    lines = [
        rng.choice(leads) + " ".join(rng.choices(words, k=rng.randint(1, 5)))
        for _ in range(rng.randint(1, 3))
    ]
    return rng.choice(["", "", "..."]) + "\n".join(lines)


@pytest.mark.parametrize("kind", ["srt", "vtt"])
@pytest.mark.parametrize("seed", range(25))
def test_any_file_with_any_model(kind, seed):
    rng = random.Random(seed)
    cues = [drawn_cue(rng, kind) for _ in range(12)]
    text, tag = subtitles(kind, cues), r"</?\w[^<>]*>"
    assert translated(kind, text, copying) == text
    for before, after in zip(cues, texts_of(translated(kind, text, shouting)), strict=True):
        assert "".join(after.lower().split()) == "".join(before.lower().split())
    translator = Translator(scrambling)
    result = translated(kind, text, translator)
    assert subtitles(kind, texts_of(result)) == result != text and not translator.failures
    for before, after in zip(cues, texts_of(result), strict=True):
        assert re.findall(tag, after) == re.findall(tag, before)
        assert re.sub(tag, "", after).strip("-♪. \n") and "\n\n" not in after
        assert kind == "srt" or "-->" not in after
