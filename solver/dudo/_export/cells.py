"""Keep a user's text as text in a spreadsheet or in Markdown."""

import re

_FORMULA_STARTS = ("=", "+", "-", "@")


def safe_cell(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text


def literal_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~$#!]", r"\\\g<0>", text)
