"""Glossaries, from a file to the reply, and the findings of a review."""

import pytest
from command import run
from harness import CAR
from searchlight_client import read_glossary

TERMS = {"red car": "voiture rouge", "1,5 m": 'dit "long"', "summer": "été"}
CSV = 'red car,voiture rouge\n"1,5 m","dit ""long"""\nsummer,été\n'
SEMICOLONS = 'red car;voiture rouge\r\n1,5 m;"dit ""long"""\r\nsummer;été\r\n'


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        CSV.replace("\n", "\r"),
        "\ufeffSource,Target\n" + CSV,
        "\n,,\nen-US,French\n" + CSV.replace("\n", ",\n") + ",,\n",
        "Our terms,,\n\nsource,target,notes\n" + CSV.replace("\n", ",a note\n"),
        'Notes,Translation,Term\n,voiture rouge,red car\nx,dit "long","1,5 m"\n,été,summer',
        "sep=;\r\n" + SEMICOLONS,
        SEMICOLONS + SEMICOLONS,
        ' red\xa0car \t voiture rouge\n1,5 m\tdit "long"\nsummer\te\u0301te\u0301',
    ],
)
def test_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "terms").write_bytes(text.encode())
    assert read_glossary(tmp_path / "terms") == TERMS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a,b\nc\n", "line 2: expected a source term and a target term"),
        (b"a,b\n,d\n", "line 2: expected"),
        (b"a,b\n1,5 m,x\n", "line 2: expected"),
        (b'a,b\n"c,d\ne,f\n', "line 3: "),
        (b"a,b\na,c\n", "line 2: 'a' is given as both"),
        (b"en,fr,de\na,b,c\n", "line 1: .*source.*target"),
        (b"source,target\n", "holds no terms"),
        (CSV.encode("cp1252"), "line 3: it is not in utf-8"),
        (CSV.encode("utf-16"), "line 1: it is not in utf-8"),
    ],
)
def test_what_is_ambiguous_names_its_line(tmp_path, content, cause):
    (tmp_path / "terms").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        read_glossary(tmp_path / "terms")


def test_columns_are_chosen_by_their_languages(tmp_path):
    (tmp_path / "terms").write_text("German,fr,en\nAuto,voiture,car\nKuh,,cow\n")
    assert read_glossary(tmp_path / "terms", source_lang="en", target_lang="fr") == {"car": "voiture"}
    assert read_glossary(tmp_path / "terms", source_lang="en", target_lang="de") == {
        "car": "Auto",
        "cow": "Kuh",
    }
    with pytest.raises(ValueError, match="no column"):
        read_glossary(tmp_path / "terms", source_lang="en", target_lang="ro")


def test_terms_are_applied(daemon, client, tmp_path):
    result = client.translate(CAR, target_lang="fr", glossary={"car": "maison"})
    [term] = result.terms
    assert (CAR[slice(*term.source_span)], str(result)[slice(*term.target_span)]) == ("car", "maison")
    (tmp_path / "terms.tsv").write_text("en\tfr\ncar\tmaison\n")
    for kind in ("lines", "markdown"):
        given = ["translate", "--glossary", tmp_path / "terms.tsv", "--input-format", kind]
        assert run(daemon, *given, stdin=f"{CAR}\n")[:2] == (0, [str(result)])


def test_findings(daemon, client):
    pair = "The school likes 12.", "La école aime 47."
    finding = client.align(*pair, target_lang="fr", review=True).review.findings[0]
    assert (finding.code, pair[0][slice(*finding.source_span)]) == ("number", "12")
    errors = run(daemon, "align", "--review", stdin=" ||| ".join(pair))[2]
    assert f"line 1: to review: {finding.detail}" in errors
    assert client.translate(CAR, target_lang="fr", review=True).findings == []
