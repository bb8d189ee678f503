"""Lay a sheet out as plain text, or as a web page that fits a phone and prints on one side of A4 or Letter."""

import textwrap
from html import escape
from importlib.resources import files

from tabulate import tabulate

from dudo._sheet.words import Section

# What fits a page in the largest type. Heights are in lines of a paragraph.
_LARGEST_POINTS, _PAGE_LINES, _LETTERS_A_LINE = 10, 49, 95
_HEADING_LINES, _ROW_LINES = 2, 1.4


def sheet_text(title: str, subtitle: str, sections: list[Section]) -> str:
    parts = [f"{title}\n{subtitle}"]
    for heading, text, grid in sections:
        table = textwrap.indent(tabulate(grid, tablefmt="plain", disable_numparse=True), "  ")
        paragraphs = [textwrap.fill(paragraph, 100) for paragraph in text.splitlines()]
        parts.append("\n".join([heading.upper(), *paragraphs, table]).rstrip())
    return "\n\n".join(parts)


def sheet_html(title: str, subtitle: str, sections: list[Section]) -> str:
    points = next(tenths / 10 for tenths in range(10 * _LARGEST_POINTS, 0, -1) if _fits(sections, tenths / 10))
    style = files(__package__).joinpath("sheet.css").read_text(encoding="utf-8")
    return f"""<!doctype html>
<html lang="en" style="--print-size: {points:.1f}pt">
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title><style>{style}</style>
<h1>{escape(title)}</h1><p>{escape(subtitle)}</p>
{"".join(map(_section_html, sections))}</html>
"""


def _fits(sections: list[Section], points: float) -> bool:
    """Whether the sheet prints on one side in type of this size."""
    room = _LARGEST_POINTS / points
    paragraphs = [line for each in sections for line in each.text.splitlines()]
    lines = sum(len(textwrap.wrap(paragraph, int(room * _LETTERS_A_LINE))) for paragraph in paragraphs)
    rows = sum(len(each.grid) for each in sections)
    return lines + _HEADING_LINES * (len(sections) + 2) + _ROW_LINES * rows <= room * _PAGE_LINES


def _section_html(section: Section) -> str:
    paragraphs = "".join(f"<p>{escape(paragraph)}</p>\n" for paragraph in section.text.splitlines())
    table = tabulate(section.grid, "firstrow", "html", disable_numparse=True, stralign=None) if section.grid else ""
    return f"<section>\n<h2>{escape(section.heading)}</h2>\n{paragraphs}{table}</section>\n"
