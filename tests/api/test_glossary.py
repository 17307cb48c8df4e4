"""Glossaries, on toy models of each architecture. test_guards_t5.py has the grammar around a term."""

import pytest
from daemon import FIXTURES, TOY_FIREFOX, TOY_MARIAN, TOY_T5, Daemon
from text_checks import check_reply, codes, cut

CAR = "The red car is parked outside."
MARIAN = {"model": "toy-marian"}
RECURRENT = [FIXTURES / f"recurrent-{kind}" for kind in ("additive", "none")]


@pytest.fixture(scope="module")
def daemon():
    with Daemon([TOY_MARIAN, TOY_T5, TOY_FIREFOX, *RECURRENT]) as daemon:
        yield daemon


def applied(text, reply, unit="codepoints"):
    return [
        (cut(text, term["source_span"], unit), cut(reply["translation"], term["target_span"], unit))
        for sentence in reply["sentences"]
        for term in sentence["terms"]
    ]


@pytest.mark.parametrize("search", [{}, {"n_best": 3}], ids=["greedy", "beams"])
@pytest.mark.parametrize(
    ("fields", "text", "source", "target"),
    [
        (MARIAN, CAR, "car", "vache"),
        ({"model": "toy-t5", "target_lang": "fr"}, CAR, "car", "vache"),
        ({"model": TOY_FIREFOX.name}, "La souris voit la voiture.", "voiture", "cow"),
    ],
    ids=["marian", "t5", "firefox"],
)
def test_the_model_itself_writes_a_term(daemon, fields, text, source, target, search):
    assert target not in daemon.post("translate", text=text, **fields)["translation"]
    reply = daemon.post("translate", text=text, glossary={source: target}, **fields, **search)
    check_reply(text, reply)
    assert applied(text, reply) == [(source, target)]
    (sentence,) = reply["sentences"]
    for output in [sentence, *sentence["alternatives"]]:
        assert target in "".join(output["target"]["tokens"]) and target in output["target"]["text"]
    assert "carried" not in codes(reply)


@pytest.mark.parametrize("model", [path.name for path in RECURRENT])
def test_a_term_arrives_whatever_the_attention(daemon, model):
    reply = daemon.post("translate", model=model, text="The car.", glossary={"car": "vache"})
    assert applied("The car.", reply) == [("car", "vache")]


def test_a_steered_reply_does_not_depend_on_its_batch(daemon):
    texts = [CAR, "A cow sees the car.", "The mouse sleeps.", "The car sees the red car."]
    fields = MARIAN | {"glossary": {"car": "souris", "cow": "voiture"}}
    alone = [daemon.post("translate", text=text, **fields) for text in texts]
    assert daemon.post("translate", text=texts, **fields) == alone


def test_a_term_that_the_model_writes_unaided_changes_nothing(daemon):
    plain = daemon.post("translate", text=CAR, **MARIAN)
    reply = daemon.post("translate", text=CAR, glossary={"car": "voiture", "never": "jamais"}, **MARIAN)
    assert len(reply["sentences"][0].pop("terms")) == 1 and reply == plain


@pytest.mark.parametrize(
    ("text", "glossary", "expected"),
    [
        ("The cart sees a car.", {"car": "Aa"}, [("car", "Aa")]),
        ("The cow sees Node.js, not my.Node.js.", {"Node.js": "Aa"}, [("Node.js", "Aa")]),
        ("The .NET car sees a_car.", {".NET car": "Aa", "car": "Bb"}, [(".NET car", "Aa")]),
        ("The cow sees Wow! Mail today.", {"Wow! Mail": "Aa"}, [("Wow! Mail", "Aa")]),
        ("The car's cow sleeps.", {"car": "Aa"}, [("car", "Aa")]),
        ("A cow can't sleep.", {"can": "Aa"}, []),
        (
            "The red car park.",
            {"red car": "Aa", "car park": "Bb", "red": "Cc"},
            [("red", "Cc"), ("car park", "Bb")],
        ),
        ("Red Car sees the US.", {"red car": "出", "us": "口"}, [("Red Car", "出")]),
        ("THE CAR SLEEPS.", {"car": "出"}, [("CAR", "出")]),
        ("The car sleeps.", {"Car": "Aa"}, []),
        ("The Car sleeps.", {"car": "Aa", "Car": "Bb"}, [("Car", "Bb")]),
        ("The cow\u2019s  car.", {" cow's\u00a0car ": " 出 "}, [("cow\u2019s  car", "出")]),
        ("See https://a.example/car and {car}.", {"car": "Aa"}, []),
        ("😀 The 猫 sleeps.", {"猫": "chat"}, [("猫", "chat")]),
        ("Save", {"save": "enregistrer"}, [("Save", "Enregistrer")]),
    ],
    ids=ascii,
)
def test_which_terms_match(daemon, text, glossary, expected):
    reply = daemon.post("translate", text=text, glossary=glossary, offsets="utf16", **MARIAN)
    check_reply(text, reply, "utf16")
    assert applied(text, reply, "utf16") == expected


@pytest.mark.parametrize(
    "fields", [{"guards": False}, {"sample": {"seed": 1}}, {"alignment": False}], ids=str
)
def test_a_glossary_holds_beside_other_fields(daemon, fields):
    reply = daemon.post("translate", text=CAR, glossary={"car": "vache"}, **MARIAN, **fields)
    assert applied(CAR, reply) == [("car", "vache")]


def test_a_term_stays_text_in_html(daemon):
    text = "The <b>car</b> sleeps."
    reply = daemon.post("translate", text=text, format="html", glossary={"car": "<i> & co"}, **MARIAN)
    assert "&lt;i&gt; &amp; co" in reply["translation"] and "<i>" not in reply["translation"]


def test_a_given_pair_lists_the_terms_that_it_holds_and_finds_the_rest(daemon):
    target, glossary = "La voiture rouge est ici.", {"red": "vert", "car": "voiture"}
    reply = daemon.post("align", text=CAR, target=target, glossary=glossary, review=True, **MARIAN)
    (term,) = reply["terms"]
    assert (cut(CAR, term["source_span"]), cut(target, term["target_span"])) == ("car", "voiture")
    (finding,) = [one for one in reply["review"]["findings"] if one["code"] == "term"]
    assert (cut(CAR, finding["source_span"]), finding["target_span"]) == ("red", None)


@pytest.mark.parametrize(
    ("status", "glossary", "words"),
    [
        (400, {"": "a"}, "source term of entry 1 is empty"),
        (400, {"a": "b", "c": " \u200b"}, "target term of entry 2 is empty"),
        (400, {"a": None}, "glossary.a"),
        (400, ["a"], "an object"),
        (413, {"a": "b" * 257}, "the limit is 256"),
        (413, dict.fromkeys(map(str, range(50_001)), "a"), "the limit is 50000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_glossary_is_refused(daemon, status, glossary, words):
    assert words in daemon.refusal(status, "translate", text=CAR, glossary=glossary, **MARIAN)
