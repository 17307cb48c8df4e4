"""`review.findings`, for supplied pairs and for translations."""

import pytest
from text_checks import cut


def findings(daemon, text, target, **fields):
    unit = fields.get("offsets", "codepoints")
    reply = daemon.post("align", text=text, target=target, target_lang="fr", review=True, **fields)
    assert all(one["detail"].endswith(".") for one in reply["review"]["findings"])
    return [
        (
            one["code"],
            one["source_span"] and cut(text, one["source_span"], unit),
            one["target_span"] and cut(target, one["target_span"], unit),
        )
        for one in reply["review"]["findings"]
    ]


LONG = "The committee met again to talk about the budget and the new school."


@pytest.mark.parametrize("guards", [True, False])
@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        ("It is 10 feet high.", "Il mesure 3 mètres.", []),
        ("It is 10 feet high.", "Il mesure 10 mètres.", [("unit", "feet", "mètres")]),
        ("We sold 1,250 cars.", "Nous avons vendu 1 350 voitures.", [("number", "1,250", "1 350")]),
        ("It ended in 1945.", "Cela a pris fin.", [("number", "1945", None)]),
        ("It is 5 million.", "C'est 5 millions d'euros.", [("currency", None, "d'euros")]),
        ("We leave at 12:15 a.m.", "On part à 12 h 15.", [("time", "12:15 a.m.", "12 h 15")]),
        ("Copy {0} to %1$s.", "Copier {0} vers %1$s.", []),
        (
            "Copy {0} to {1}.",
            "Copier {0} vers {2}.",
            [("placeholder", "{1}", None), ("placeholder", None, "{2}")],
        ),
        ("Copy %s to %s.", "Copier %s ailleurs.", [("placeholder", "%s", None)]),
        ("See https://a.example/7 now.", "Voir le site.", [("placeholder", "https://a.example/7", None)]),
        ("Add salt and/or sugar.", "Ajoutez du sel et/ou du sucre.", []),
        (LONG, "Le comité.", [("length", LONG, "Le comité.")]),
        ("Hello.", "", [("length", "Hello.", None)]),
    ],
)
def test_a_supplied_pair_has_its_findings(toy_t5, text, target, expected, guards):
    assert findings(toy_t5, text, target, guards=guards) == expected


@pytest.mark.parametrize("offsets", ["codepoints", "utf8", "utf16"])
def test_spans_index_the_callers_markup_in_any_unit(toy_t5, offsets):
    text, target = (
        "  <p>🙂 <b>5</b>&nbsp;million &amp; 7 cats</p>",
        "<p>🙂 é <b>5</b> millions et 9 chats</p>",
    )
    assert findings(toy_t5, text, target, format="html", offsets=offsets) == [("number", "7", "9")]


def test_each_sentence_of_a_translation_is_reviewed_only_on_request(toy_t5):
    request = {
        "text": "The car is red. It costs 4,817 dollars.",
        "target_lang": "fr",
        "guards": False,
        "max_tokens": 1,
    }
    assert not any("review" in one for one in toy_t5.post("translate", **request)["sentences"])
    first, second = toy_t5.post("translate", review=True, **request)["sentences"]
    lost = [[one for one in s["review"]["findings"] if one["code"] == "number"] for s in (first, second)]
    assert lost[0] == [] and [cut(request["text"], one["source_span"]) for one in lost[1]] == ["4,817"]
    streamed = [
        data for name, data in toy_t5.events("translate", review=True, **request) if name == "sentence"
    ]
    assert [one["review"] for one in streamed] == [first["review"], second["review"]]


def test_the_step_routes_take_no_review(toy_t5):
    assert "review" in toy_t5.refusal(400, "attention", text="Hello.", target_lang="fr", review=True)


def test_a_term_that_the_target_lacks_is_found(toy_t5):
    glossary = {"car": "bagnole", "door": "porte"}
    found = findings(toy_t5, "The car has a door.", "La voiture a une porte.", glossary=glossary)
    assert found == [("term", "car", None)]


def test_a_side_in_another_language_is_found(toy_t5):
    english, french = "My brother lost the key in the garden.", "Mon frère a perdu la clé dans le jardin."
    german = "Mein Bruder hat den Schlüssel im Garten verloren."
    assert findings(toy_t5, english, french) == []
    assert findings(toy_t5, english, german) == [("language", None, german)]
    assert findings(toy_t5, english, english) == [("language", None, english)]
    assert findings(toy_t5, german, french) == [("language", german, None)]
