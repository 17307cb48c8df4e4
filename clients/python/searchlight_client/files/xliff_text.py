"""How the content of an XLIFF <source> goes to the daemon, and comes back as that of a <target>."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from xml.sax.saxutils import escape

from .document import Passage
from .xml_places import Element, read_root

_ICU_CHOICE = re.compile(r"\{\s*[\w.]+\s*,\s*(?:plural|select|selectordinal)\s*,")
_MARKUP = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\w+);)|<")
_CDATA = re.compile(r"(\s*<!\[CDATA\[)((?:(?!\]\]>).)*)(\]\]>\s*)", re.DOTALL)
_INLINE_TAG = re.compile(
    r"""<(ph|bpt|ept|it)\b[^<>]*(?<!/)>.*?</\1>|<(?!!)(?:"[^"]*"|'[^']*'|[^>"'])*>""", re.DOTALL
)


@dataclass(frozen=True)
class Content:
    passage: Passage
    markup: str  # as it stands in the file
    encode: Callable[[str], str]

    def markup_of(self, translation: str) -> str:
        """Raises a ValueError if it would not be well-formed."""
        return self.markup if translation == self.passage.text else self.encode(translation)


def content_of(source: Element, keeps_spaces: bool) -> Content:
    markup, line = source.inner, source.line
    if cdata := _CDATA.fullmatch(markup):  # it is how web pages are put into XLIFF
        is_page = re.search(r"</\w+>", cdata[2]) and not _ICU_CHOICE.search(cdata[2])
        passage = Passage(cdata[2], "html" if is_page else "message", line)
        return Content(
            passage, markup, lambda text: cdata[1] + text.replace("]]>", "]]]]><![CDATA[>") + cdata[3]
        )
    text, is_message = source.text, bool(_ICU_CHOICE.search(markup))
    if not _MARKUP.search(markup) and (keeps_spaces or is_message or "\n" not in text.strip()):
        return Content(Passage(text, "message", line), markup, escape)
    if is_message and not _MARKUP.search(_INLINE_TAG.sub("", markup)):
        return _message_with_tags(markup, line)
    return Content(Passage(markup, "xml", line), markup, str)


def _message_with_tags(markup: str, line: int) -> Content:
    """ICU's parser would trip on the braces in a tag's attributes, so each tag goes as an argument."""
    names: dict[str, str] = {}
    named = _INLINE_TAG.sub(lambda tag: names.setdefault(tag[0], f"{{xliff{len(names)}}}"), markup)
    tags = {name: tag for tag, name in names.items()}

    def encode(text: str) -> str:
        restored = re.sub(r"\{xliff\d+\}", lambda name: tags.get(name[0], name[0]), escape(text))
        read_root(f"<target>{restored}</target>")
        return restored

    return Content(Passage(read_root(f"<a>{named}</a>").text, "message", line), markup, encode)
