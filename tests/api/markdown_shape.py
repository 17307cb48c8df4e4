"""What of a Markdown text must survive translation, as a parser other than the daemon's reads it."""

import re

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

COMMONMARK = MarkdownIt("commonmark")
GITHUB = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(front_matter_plugin)
    .use(footnote_plugin, inline=False, move_to_end=False)
    .use(tasklists_plugin)
)
PROSE_ATTRIBUTE = re.compile(
    r"""\b(alt|title|placeholder|aria-label)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""", re.I
)
TAG = re.compile(r"""<!--.*?-->|</?[a-zA-Z](?:"[^"]*"|'[^']*'|[^>])*>""", re.S)


def _tag(text):
    return PROSE_ATTRIBUTE.sub(r"\1", text)


def _inline(token):
    """Elements may change places with their words, so they are sorted."""
    found = []
    for child in token.children:
        if child.type == "html_inline":
            found.append((child.type, _tag(child.content)))
        elif child.type == "code_inline":
            found.append((child.type, child.markup, child.content))
        elif child.type in ("link_open", "image"):
            found.append(
                (child.type, child.attrs.get("href", child.attrs.get("src")), "title" in child.attrs)
            )
        elif child.type == "footnote_ref":
            found.append((child.type, child.meta["label"]))
        elif child.type not in ("text", "text_special", "softbreak"):
            found.append((child.type, child.markup))
    return sorted(found, key=repr)


def shape(text, parser=GITHUB):
    """Its blocks in order, with their markers, code, inline elements and destinations; its definitions."""
    blocks, found = [], {}
    for token in parser.parse(text.removeprefix("\ufeff"), found):
        if token.type == "inline":
            blocks.append(_inline(token))
        elif token.type == "html_block":
            blocks.append((token.type, sorted(map(_tag, TAG.findall(token.content)))))
        elif token.type == "front_matter":
            blocks.append((token.type, re.findall(r"^[\w-]+(?=:)", token.content, re.M)))
        else:
            blocks.append((token.type, token.tag, token.markup, token.info, token.content, token.attrs))
    references = found.get("references", {})
    return [*blocks, {label: (one["href"], one["title"]) for label, one in references.items()}]


def paragraphs(text, parser=GITHUB):
    """The words of prose in each paragraph."""
    tokens = parser.parse(text.removeprefix("\ufeff"))
    return [
        " ".join(child.content for child in token.children if child.type == "text").split()
        for before, token in zip(tokens, tokens[1:], strict=False)
        if before.type == "paragraph_open"
    ]
