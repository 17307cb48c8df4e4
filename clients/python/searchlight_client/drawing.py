"""Heat maps as SVG. A notebook shows SVG as a picture, so neither HTML nor TeX in a label takes effect."""

import html
import importlib
import mimetypes
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from .views import Array

MOST_CELLS = 60_000  # in one picture; more would stall a notebook
CELL, COLUMN, PADDING, MARGIN, LINE = 18, 7, 6, 14, 22  # pixels; a column is that of the monospace font
LABEL_COLUMNS, TITLE_COLUMNS, GRID_WIDTH = 24, 100, 1100
FAINTEST = 0.002  # a weight below this would be drawn white


@dataclass(frozen=True, repr=False)
class Picture:
    svg: str

    def __repr__(self) -> str:
        return f"<Picture of {len(self.svg)} characters>"

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: str | PathLike[str]) -> None:
        """Writes an SVG file, or a PNG if the name ends in .png."""
        kind = mimetypes.guess_type(Path(path).name)[0] or ""
        if kind == "image/png":
            Path(path).write_bytes(self.png())
        elif kind != "image/svg+xml" and kind.startswith(
            ("image/", "application/pdf", "application/postscript")
        ):
            raise ValueError(f"a picture can be saved as .svg or .png, not as {Path(path).suffix}")
        else:
            Path(path).write_text(self.svg, encoding="utf-8")

    def png(self, zoom: int = 2) -> bytes:
        """The labels are set in this machine's fonts."""
        try:
            resvg = importlib.import_module("resvg_py")
        except ImportError:
            raise ImportError(
                "a PNG needs `pip install 'searchlight-client[png]'`; or save as .svg"
            ) from None
        return bytes(resvg.svg_to_bytes(svg_string=self.svg, zoom=zoom))


class Drawable:
    def draw(self) -> Picture:
        raise NotImplementedError

    def _repr_svg_(self) -> str | None:
        return self.draw().svg


@dataclass(frozen=True)
class Panel:
    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    weights: Array  # [rows, columns]
    dots: Sequence[tuple[int, int]] = ()  # (row, column)


@dataclass(frozen=True)
class Scale:
    """What the colours mean. Blue is darkest at `top`, and red at minus that."""

    name: str
    top: float = 1.0
    signed: bool = False

    @staticmethod
    def fitting(name: str, *arrays: Array) -> "Scale":
        top = max((float(np.abs(array).max(initial=0)) for array in arrays), default=0)
        return Scale(name, top or 1.0, any((array < 0).any() for array in arrays))


ATTENTION = Scale("attention")


def draw(
    panels: Iterable[Panel], count: int, across: int = 1, more: str = "", scale: Scale = ATTENTION
) -> Picture:
    """Lays out as many of the `count` panels as MOST_CELLS allows, and says so if that is not all."""
    shown = list(_within_limit(panels))
    parts, x, y, width, row_height = [], MARGIN, MARGIN, 0, 0
    for index, panel in enumerate(shown):
        markup, panel_width, panel_height = _panel(panel, scale)
        if index and (index % across == 0 or x + panel_width > GRID_WIDTH):
            x, y, row_height = MARGIN, y + row_height, 0
        parts.append(f'<g class="panel" transform="translate({x} {y})">{markup}</g>')
        x += panel_width + MARGIN
        width, row_height = max(width, x), max(row_height, panel_height + MARGIN)
    y += row_height
    if any(panel.weights.size for panel in shown):
        parts.append(_legend(y, scale, any(panel.dots for panel in shown)))
        width, y = max(width, 360), y + LINE
    if len(shown) < count:
        note = f"{len(shown)} of {count} shown, since a picture holds {MOST_CELLS:,} cells"
        note += f": {more}" if more else ""
        parts.append(f'<text x="{MARGIN}" y="{y + 11}">{html.escape(note)}</text>')
        width, y = max(width, 2 * MARGIN + len(note) * COLUMN), y + LINE
    return Picture(_document("\n".join(parts), max(width, MARGIN), y))


def _within_limit(panels: Iterable[Panel]) -> Iterator[Panel]:
    cells = 0
    for panel in panels:
        cells += max(panel.weights.size, 1)
        if cells > MOST_CELLS:
            return
        yield panel


def _document(body: str, width: int, height: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" fill="#222" font-size="11.5" '
        'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace">'
        "<title>Attention from each row to the columns</title>"
        f'<path d="M0 0h{width}v{height}H0z" fill="#fff"/>\n{body}</svg>\n'
    )


def _panel(panel: Panel, scale: Scale) -> tuple[str, int, int]:
    title, title_width, title_height = _title(panel.title)
    rows, left = _labels(panel.rows, -PADDING)
    columns, top = _labels(panel.columns, PADDING)
    top += title_height
    width, height = len(panel.columns) * CELL, len(panel.rows) * CELL
    dots = "".join(
        f'<circle cx="{column * CELL + CELL // 2}" cy="{row * CELL + CELL // 2}" r="3" fill="#f80"/>'
        for row, column in panel.dots
    )
    markup = (
        f'{title}<g transform="translate({left} {top})">'
        f'<g class="columns" transform="rotate(-90)">{columns}</g>'
        f'<g class="rows" text-anchor="end">{rows}</g>'
        f'<g transform="scale({CELL})" shape-rendering="crispEdges">{_cells(panel.weights, scale.top)}</g>'
        f'<path d="M0 0h{width}v{height}H0z" fill="none" stroke="#bbb"/>{dots}</g>'
    )
    return markup, max(left + width, title_width), top + height


def _title(text: str) -> tuple[str, int, int]:
    """It may be a translation, so it is wrapped and never shortened."""
    lines = [_label(line, 2 * TITLE_COLUMNS) for line in textwrap.wrap(text, TITLE_COLUMNS)]
    markup = "".join(
        f'<text y="{11 + index * CELL}" font-weight="bold">{line}</text>'
        for index, (line, _) in enumerate(lines)
    )
    return markup, max((width for _, width in lines), default=0), len(lines) * CELL + PADDING


def _cells(weights: Array, top: float) -> str:
    shades = weights / top
    return "".join(
        f'<rect x="{column}" y="{row}" width="1" height="1" fill="{_colour(float(shades[row, column]))}">'
        f"<title>{weights[row, column]:.3f}</title></rect>"
        for row, column in np.argwhere(np.abs(shades) >= FAINTEST)
    )


def _labels(texts: Sequence[str], x: int) -> tuple[str, int]:
    labels = [_label(text, LABEL_COLUMNS) for text in texts]
    markup = "".join(
        f'<text x="{x}" y="{index * CELL + CELL * 3 // 4}">{label}</text>'
        for index, (label, _) in enumerate(labels)
    )
    return markup, max((width + PADDING for _, width in labels), default=0)


def _label(text: str, most_columns: int) -> tuple[str, int]:
    """The text, shortened and escaped, and its width."""
    shown, columns = [], 0
    for character in text:
        if columns >= most_columns:
            shown.append("…")
            columns += 1
            break
        shown.append(_writable(character))
        columns += 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
    label = "".join(shown)
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in label):
        label = f"\u2068{label}\u2069"  # it takes its own direction, and its full stop goes to the left
    return html.escape(label), columns * COLUMN


def _writable(character: str) -> str:
    """XML has no way to write most control characters, so their pictures stand in."""
    if character < " ":
        return chr(0x2400 + ord(character))
    return "\ufffd" if character in "\ufffe\uffff" else character


def _colour(weight: float) -> str:
    """The daemon's scale: from white to dark blue, darker at every step, so that it reads in grey too.
    Below zero, red takes the place of blue."""
    shade = min(abs(weight), 1.0)
    light = 1 - shade
    channels = bytes([int(8 + 247 * light**2), int(48 + 207 * light), int(255 - 148 * shade**2)])
    return f"#{(channels[::-1] if weight < 0 else channels).hex()}"


def _legend(y: int, scale: Scale, dots: bool) -> str:
    least = -1 if scale.signed else 0
    caption = f"{scale.name} {least * scale.top:.3g}"
    x = (len(caption) + 1) * COLUMN
    shades = "".join(
        f'<path d="M{x + 10 * i} 0h10v14h-10z" fill="{_colour(shade)}"/>'
        for i, shade in enumerate(np.linspace(least, 1, 11))
    )
    links = f'<circle cx="{x + 152}" cy="7" r="3" fill="#f80"/><text x="{x + 162}" y="11">linked words</text>'
    return (
        f'<g transform="translate({MARGIN} {y})"><text y="11">{html.escape(caption)}</text>{shades}'
        f'<path d="M{x} 0h110v14H{x}z" fill="none" stroke="#bbb"/>'
        f'<text x="{x + 116}" y="11">{scale.top:.3g}</text>{links if dots else ""}</g>'
    )
