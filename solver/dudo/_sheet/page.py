"""Lay a sheet out as plain text, or as a web page that fits a phone and prints on one side of A4 or Letter."""

from __future__ import annotations

import textwrap
from html import escape
from importlib.resources import files

from dudo._sheet.words import Section

# What fits a page in the largest type. Heights are in lines of a paragraph.
_LARGEST_POINTS, _PAGE_LINES, _LETTERS_A_LINE = 10, 49, 95
_HEADING_LINES, _ROW_LINES = 2, 1.4


def sheet_text(title: str, subtitle: str, sections: list[Section]) -> str:
    parts = [f"{title}\n{subtitle}"]
    for section in sections:
        widths = [max(map(len, column)) for column in zip(*section.grid, strict=True)]
        rows = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in section.grid]
        paragraphs = [textwrap.fill(paragraph, 100) for paragraph in section.text.splitlines()]
        parts.append("\n".join([section.heading.upper(), *paragraphs, *rows]))
    return "\n\n".join(parts)


def sheet_html(title: str, subtitle: str, sections: list[Section]) -> str:
    points = next(tenths / 10 for tenths in range(10 * _LARGEST_POINTS, 0, -1) if _fits(sections, tenths / 10))
    style = files(__package__).joinpath("sheet.css").read_text(encoding="utf-8")
    return "\n".join(
        [
            f'<!doctype html>\n<html lang="en" style="--print-size: {points:.1f}pt">',
            '<meta charset="utf-8">\n<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(title)}</title>\n<style>\n{style}</style>",
            f"<h1>{escape(title)}</h1>\n<p>{escape(subtitle)}</p>",
            *map(_section_html, sections),
            "</html>\n",
        ]
    )


def _fits(sections: list[Section], points: float) -> bool:
    """Whether the sheet prints on one side in type of this size."""
    room = _LARGEST_POINTS / points
    paragraphs = [line for each in sections for line in each.text.splitlines()]
    lines = sum(len(textwrap.wrap(paragraph, int(room * _LETTERS_A_LINE))) for paragraph in paragraphs)
    rows = sum(len(each.grid) for each in sections)
    return lines + _HEADING_LINES * (len(sections) + 2) + _ROW_LINES * rows <= room * _PAGE_LINES


def _section_html(section: Section) -> str:
    rows = []
    for number, (label, *cells) in enumerate(section.grid):
        tag = "td" if number else "th"
        marked = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)
        rows.append(f"<tr><th>{escape(label)}</th>{marked}</tr>\n")
    grid = f"<table>\n{''.join(rows)}</table>\n" if rows else ""
    paragraphs = "".join(f"<p>{escape(paragraph)}</p>\n" for paragraph in section.text.splitlines())
    return f"<section>\n<h2>{escape(section.heading)}</h2>\n{paragraphs}{grid}</section>"
