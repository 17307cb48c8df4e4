"""HTML through the daemon, read back with Python's parser."""

import html
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

TEXTS = [
    "The red car sleeps. ",
    "A cow ",
    "sees ",
    "the green house",
    "!",
    "\n",
    "&lt;i&gt;",
    "&amp;",
    "é 😀 ",
]
LEAVES = ["<br>", "<img src='a > b'>", "<!-- <b> -->", "<script>'<b>'</script>", "<code>x. Y &lt;</code>"]
TAGS = ["b", "i", "a href='?a&amp;b'", "p", "div", "span translate=no", "sup"]
PAGES = st.recursive(
    st.sampled_from(TEXTS * 2 + LEAVES),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=5).map("".join)
        | st.builds(lambda tag, inside: f"<{tag}>{inside}</{tag.split()[0]}>", st.sampled_from(TAGS), inner)
    ),
    max_leaves=15,
)


class Tags(HTMLParser):
    """Lists a page's start tags and comments, and demands that it is well nested."""

    def __init__(self, page):
        super().__init__()
        self.found, self.open = [], []
        self.feed(page)
        self.close()
        assert not self.open, page

    def handle_starttag(self, tag, attrs):
        self.found.append(self.get_starttag_text())
        if tag not in ("br", "img"):
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_comment(self, data):
        self.found.append(data)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(page=PAGES, guards=st.booleans())
def test_every_tag_comes_out_once_and_spans_index_the_markup(toy_t5, page, guards):
    reply = toy_t5.post("translate", text=page, format="html", target_lang="fr", guards=guards)
    translation = reply["translation"]
    assert sorted(Tags(translation).found) == sorted(Tags(page).found)
    assert [translation.count(leaf) for leaf in LEAVES] == [page.count(leaf) for leaf in LEAVES]
    for sentence in reply["sentences"]:
        for side, whole in (("source", page), ("target", translation)):
            for word in sentence["alignment"][f"{side}_words"]:
                raw = whole[slice(*word["span"])]
                assert raw and ("<" in raw or html.unescape(raw) == html.unescape(word["text"]))


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>The <b>red</b> car is here.</p>", "voiture <b>rouge</b>"),
        ("The <a href=x>European Union</a> has signed it.", "L'<a href=x>Union européenne</a> "),
        ("It costs 10&nbsp;euros<sup>1</sup> today.", "10&nbsp;euros<sup>1</sup>"),
        ("<a>Home</a>\n<a>Products</a> <a>Prices</a>", "<a>Accueil</a>\n<a>Produits</a> <a>Prix</a>"),
        ("<a>\n Home\n</a>\n<a>\n <b>Prices</b></a>", "<a>\n Accueil\n</a>\n<a>\n <b>Prix</b></a>"),
        ("Type &lt;script&gt; in the box.", "&lt;script&gt;"),
    ],
)
def test_tags_land_on_the_translated_words(t5_small, page, expected):
    assert expected in t5_small.post("translate", text=page, format="html", target_lang="fr")["translation"]
