"""The elements of an XML file with their places, so that one can be changed and the rest left as they are."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

from .document import DEEPEST

_TAG = re.compile(rb"""<(?:"[^"]*"|'[^']*'|[^>"'])*>""")
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_OTHER_ENCODING = re.compile(r"""\A(<\?xml\b[^<>]*?\bencoding\s*=\s*["'])(?!utf-8)[\w.-]+""", re.IGNORECASE)


@dataclass(eq=False)
class Element:
    content: bytes = field(repr=False)  # the whole file, which the four offsets index
    tag: str
    attributes: dict[str, str]
    line: int
    start: int
    inner_start: int
    inner_end: int = 0
    end: int = 0
    children: list["Element"] = field(default_factory=list)
    characters: list[str] = field(default_factory=list)  # also those inside its children

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2]

    @property
    def inner(self) -> str:
        return self.content[self.inner_start : self.inner_end].decode()

    @property
    def text(self) -> str:
        return "".join(self.characters)

    @property
    def has_text(self) -> bool:
        return bool(self.text.strip())

    def child(self, name: str) -> "Element | None":
        return next((child for child in self.children if child.name == name), None)

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def start_tag(self, changes: dict[str, str | None]) -> str:
        """With attributes set, or removed by None. It is never the tag of an empty element."""
        tag = re.sub(r"\s*/?>$", "", self.content[self.start : self.inner_start].decode())
        kept = _ATTRIBUTE.sub(lambda found: "" if found[1] in changes else found[0], tag)
        return f"{kept}{written_attributes(changes)}>"


class Change(NamedTuple):
    start: int
    end: int
    markup: str


def written_attributes(attributes: dict[str, str | None]) -> str:
    return "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items() if value is not None)


def changed(content: bytes, changes: Iterable[Change], start: int = 0, end: int | None = None) -> str:
    parts = []
    for change in sorted(changes, key=lambda change: change[:2]):
        parts += [content[start : change.start].decode(), change.markup]
        start = change.end
    return "".join(parts) + content[start:end].decode()


def declared_as_utf8(markup: str) -> str:
    """The output is in UTF-8, whatever the input was in."""
    return _OTHER_ENCODING.sub(r"\1UTF-8", markup)


def read_root(text: str) -> Element:
    content = text.encode()
    parser = expat.ParserCreate("utf-8")
    path = [Element(content, "", {}, 0, 0, 0)]

    def begin(tag: str, attributes: dict[str, str]) -> None:
        if len(path) > DEEPEST:
            raise ValueError(f"line {parser.CurrentLineNumber}: elements are nested more than {DEEPEST} deep")
        start = parser.CurrentByteIndex
        found = _TAG.match(content, start)
        assert found
        path.append(Element(content, tag, attributes, parser.CurrentLineNumber, start, found.end()))
        path[-2].children.append(path[-1])

    def finish(_: str) -> None:
        element = path.pop()
        path[-1].characters += element.characters
        element.inner_end = element.end = element.inner_start
        if not content.endswith(b"/>", 0, element.inner_start):
            element.inner_end = parser.CurrentByteIndex
            element.end = content.index(b">", element.inner_end) + 1

    parser.StartElementHandler, parser.EndElementHandler = begin, finish
    parser.CharacterDataHandler = lambda characters: path[-1].characters.append(characters)
    parser.DefaultHandler = lambda _: None  # with this set, expat expands no entity in the text
    try:
        parser.Parse(content, True)
    except expat.ExpatError as fault:
        raise ValueError(
            f"line {fault.lineno}, column {fault.offset + 1}: {expat.ErrorString(fault.code)}"
        ) from None
    return path[0].children[0]
