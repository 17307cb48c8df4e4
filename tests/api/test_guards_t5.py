"""Guards with real weights: the reported cases, and others of each kind."""

import json

import pytest
from daemon import FIXTURES
from text_checks import check_case, codes, sources

CASES = [json.loads(line) for line in (FIXTURES / "text-cases.jsonl").read_text("utf-8").splitlines()]

KEEPS = [
    ("Use -o to name the file, and -q to hide errors.", "-o fichier -q"),
    ("Press Alt+F4 or Ctrl+Shift+S to leave.", "Alt+F4 Ctrl+Shift+S"),
    ("{user} invited {guest} to {place} on {day} at {time}.", "{user} invité {guest} {place} {day} {time}"),
    ("%s is not a valid name for %s", "%s nom %s"),
    ("Copied %1$s to %2$s in %3$.2f seconds.", "%1$s %2$s %3$.2f secondes"),
    ("Welcome back, %(first)s %(last)s!", "%(first)s %(last)s"),
    ("The file {{name}}{{ext}} is in ${HOME} today.", "fichier {{name}}{{ext}} ${HOME}"),
    ("Page {0}/{1} is %d%% complete.", "{0}/{1} %d%%"),
    ("The picture is %dpx wide.\\nIt is too large.", "%dpx \\n"),
    (
        "Edit /etc/app/main.conf or C:\\Program Files\\App\\a.ini today.",
        "/etc/app/main.conf Files\\App\\a.ini",
    ),
    ("The page (https://example.org/a_(b)#top) is new.", "(https://example.org/a_(b)#top) nouvelle"),
    ("Ask @maria about user_id on 192.168.0.12 tomorrow.", "@maria user_id 192.168.0.12 demain"),
    ("Tokens such as <pad>, <unk> and <extra_id_0> are special.", "<pad> <unk> <extra_id_0>"),
    ("</s> The house is small.", "</s> maison"),
    ("My family 👨‍👩‍👧‍👦 lives in France 🇫🇷 and likes it 👍🏽", "famille 👨‍👩‍👧‍👦 France 🇫🇷 👍🏽"),
    ("🎉🎉 The shop is open❤️", "🎉🎉 ouvert ❤️"),
    ("Press 1️⃣ to open the door.", "1️⃣ porte"),
    ("Dvořák met Erdoğan and Nguyễn in São Paulo.", "Dvořák rencontré Erdoğan Nguyễn São"),
    ("She put a jalapeño in the soup.", "jalapeño soupe"),
    ("Åsa and Øystein live in Tromsø.", "Åsa et Øystein Tromsø"),
    ("Munoz and Muñoz are two names.", "Munoz et Muñoz"),
    ("He wrote «Это то место» and שלום on the wall.", "Это место שלום mur"),
    ("The room has 20 m² and costs ¥500 at Acme™.", "m² ¥500 Acme™"),
    ("The value is wrong if x < 3 or y ≥ 7.", "valeur < ≥"),
    ("The X1 camera and the {model} camera are new.", "X1 {model}"),
    ("The key is " + "Ab3" * 400 + " and it is secret.", "clé " + "Ab3" * 400 + " secr"),
    ("1. Open the door\n2. Close the window\n> # Good morning", "1. porte 2. fenêtre > # Bonjour"),
    ("WARNING: THE DOOR OF MUÑOZ IS OPEN.", "PORTE MUÑOZ OUVERTE"),
    ("The list has " + ", ".join(f"{{{i}}}" for i in range(30)) + " and more.", "liste {0} {15} {29}"),
    (" and ".join(f"room {200 + 7 * i} is free" for i in range(60)), "200 403 613"),
    ("Error: %(error)s", "Erreur %(error)s"),
    ("Sent by {sender} on {date}", "{sender} le {date}"),
    ("The ticket costs $25 and the bag costs £40.", "billet 25 $ sac 40 £"),
    ("Chapter 1 " + "." * 28 + " 5", "Chapitre " + "." * 28 + " 5"),
]

SAME = [
    ("She said “hello” and ‘goodbye’.", "She said \"hello\" and 'goodbye'."),
    ("The\u00a0house\u2009is \u200b small.\u200e", "The house is small."),
    ("The ho\x00use is sm\u200dall.", "The house is small."),
    ("Mun\u0303oz has a re\u0301sume\u0301.", "Muñoz has a résumé."),
    ("It is a well\u2011known\tfact.", "It is a well-known fact."),
]

MENDED = [
    ("Window", "Fenêtre", "searched_again"),
    ("Click <0>here</0> to continue.", "Cliquez <0>ici</0> pour continuer.", "placed"),
    ('Come back."', 'Revenez-vous."', "placed"),
    ("Name: ____________ Date: ________", "Nom : ____________ Date : ________", "set_aside"),
    ("It works with .NET today.", "Il fonctionne avec .NET aujourd'hui.", "carried"),
    ("The cat ![a cat](cat.png) is small.", "Le chat ![a cat](cat.png) est petit.", "carried"),
    ("Bonjour tout le monde.", "Bonjour tout le monde.", "untranslated"),
]

LABELS = ["save", "print", "submit", "home", "share", "done", "Settings", "DELETE"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reported_case(t5_small, case):
    check_case(t5_small, case)


@pytest.mark.parametrize(("text", "keeps"), KEEPS, ids=lambda value: ascii(value[:24]))
def test_text_is_carried_to_its_place(t5_small, text, keeps):
    reply = check_case(t5_small, {"request": {"text": text}, "keeps": keeps.split(" ")})
    assert codes(reply)


@pytest.mark.parametrize(("text", "clean"), SAME, ids=lambda value: ascii(value[:24]))
def test_typography_changes_nothing(t5_small, text, clean):
    check_case(t5_small, {"request": {"text": text}, "same_as": clean})


@pytest.mark.parametrize(("text", "translation", "code"), MENDED, ids=lambda value: ascii(value[:24]))
def test_fault_is_mended_or_reported(t5_small, text, translation, code):
    assert code in codes(check_case(t5_small, {"request": {"text": text}, "equals": translation}))


@pytest.mark.parametrize("label", LABELS)
def test_label_stays_a_label(t5_small, label):
    reply = check_case(t5_small, {"request": {"text": label}, "growth": 3})
    assert len(reply["translation"].split()) == 1 and reply["translation"].lower() != label


def test_ordinary_sentences_give_the_models_own_tokens(t5_small):
    texts = [
        "The red car is parked outside.",
        "It costs $5, or 20% more, at 5 p.m.",
        "Is it his and/or hers?",
        "The house costs £3.5 million.",
    ]
    guarded = t5_small.post("translate", text=texts, target_lang="fr")
    assert guarded == t5_small.post("translate", text=texts, target_lang="fr", guards=False)


def test_a_sentence_that_no_space_sets_apart_is_not_lost(t5_small):
    reply = t5_small.post("translate", text="The train was late.We waited.Then we left.", target_lang="de")
    assert sources(reply) == ["The train was late.", "We waited.", "Then we left."]


def test_letters_that_the_model_cannot_write_are_filled_in(t5_small):
    request = {"text": "Haiti grows corn.", "target_lang": "fr"}
    bare = t5_small.post("translate", guards=False, **request)["sentences"][0]["target"]
    reply, steps = t5_small.post("translate", **request), t5_small.post("attention", include=[], **request)
    assert reply["translation"] == "Haïti cultive du maïs."
    assert steps["target"] == reply["sentences"][0]["target"]
    assert "<unk>" in bare["text"] and steps["target"]["ids"] == bare["ids"]
    assert codes(reply) == {warning["code"] for warning in steps["warnings"]} == {"spelled"}


def test_a_carried_string_links_to_itself(t5_small):
    reply = t5_small.post("translate", text="Our guest is Muñoz from {city}.", target_lang="fr")
    links = {(link["source"], link["target"]) for link in reply["sentences"][0]["alignment"]["links"]}
    assert {("Muñoz", "Muñoz"), ("city", "city")} <= links


def test_a_string_that_both_sides_of_a_pair_hold_links_word_for_word(t5_small):
    reply = t5_small.post(
        "align", text="Visit {a}/b_c now", target="Visitez {a}/b_c maintenant", target_lang="fr"
    )
    links = [(link["source"], link["target"]) for link in reply["alignment"]["links"] if link["weight"] == 1]
    assert [(word, word) for word in ("{", "a", "}", "/", "b_c")] == [
        link for link in links if link[0] == link[1]
    ]


LONG = (
    "The committee, which had met in the old town hall throughout the long and unusually cold winter, "
    "decided that the fishermen, the farmers and the shopkeepers of the northern islands should receive "
    "additional support for the repair of their damaged boats, barns and warehouses, and that the remaining "
    "money should be spent on a new swimming pool, a public library and a small museum for the children."
)


def test_a_sentence_that_the_model_breaks_off_is_translated_in_halves(t5_small):
    whole = t5_small.post("translate", text=LONG, target_lang="fr", split="none")
    assert "enfants" not in whole["translation"] and "untranslated" in codes(whole)
    text = f"Hello. {LONG} Thank you."
    reply = check_case(
        t5_small, {"request": {"text": text}, "keeps": ["Bonjour", "hiver", "enfants", "remercie"]}
    )
    assert "cut" in codes(reply) and "untranslated" not in codes(reply)
    events = t5_small.events("translate", text=text, target_lang="fr")
    assert [data for name, data in events if name == "sentence"] == reply["sentences"]


TERMS = [
    ("fr", "The car is red.", {"car": "camion"}, "Le camion est rouge."),
    ("fr", "Open the window.", {"window": "écran"}, "l'écran"),
    ("fr", "Click the button to save the file.", {"button": "touche", "file": "dossier"}, "la touche"),
    ("fr", "The car hit the truck.", {"car": "camion"}, "Le camion a"),
    ("fr", "The dog's heart is strong.", {"heart": "cœur", "dog": "toutou"}, "Le cœur du toutou"),
    ("de", "I bought a new house last year.", {"house": "Villa"}, "eine neue Villa"),
    ("de", "They signed a trade agreement.", {"trade": "Handel"}, "Handelsabkommen"),
]


@pytest.mark.parametrize(
    ("language", "text", "glossary", "words"), TERMS, ids=lambda value: ascii(value)[:24]
)
def test_the_words_around_a_term_suit_it(t5_small, language, text, glossary, words):
    reply = t5_small.post("translate", text=text, target_lang=language, glossary=glossary)
    assert words in reply["translation"]
    assert len(reply["sentences"][0]["terms"]) == len(glossary)
