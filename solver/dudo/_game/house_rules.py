"""House rules in a TOML file."""

from __future__ import annotations

import codecs
import os
import tomllib

from dudo._errors import DudoError
from dudo._game.rules import CHOICES, RULES_VERSION, Rules, describe_choices, rules_from_dict, toml_value

_LARGEST_FILE = 1 << 20


def read_house_rules(path: str | os.PathLike[str]) -> Rules:
    """The rules in a TOML file: an optional ``preset`` and ``version``, and the fields that differ."""
    try:
        with open(os.path.expanduser(path), "rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise DudoError(f"cannot read the rules file {path}: {error.strerror}") from None
    if len(content) > _LARGEST_FILE:
        raise DudoError(f"{path} is too large to be a rules file")
    try:
        stored = tomllib.loads(_decode(content))
        if not stored:
            raise DudoError('it sets no rules: write at least preset = "dudo"')
        return rules_from_dict(stored)
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise DudoError(f"{path} is not valid TOML: {error}") from None
    except DudoError as error:
        raise DudoError(f"{path}: {error}") from None


def rules_to_toml(rules: Rules) -> str:
    """A rules file that sets every field, with its choices in a comment."""
    lines = [f"version = {RULES_VERSION}"]
    for name in CHOICES:
        lines.append(f"{name} = {toml_value(getattr(rules, name))}".ljust(32) + f"# {describe_choices(name)}")
    return "\n".join(lines) + "\n"


def _decode(content: bytes) -> str:
    """Text as editors save it: with a byte-order mark, as UTF-16, in a Windows code page, with any line ends."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16")
    else:
        text = content.decode("utf-8-sig", errors="replace")  # only a comment can hold more than ASCII
    return text.replace("\r\n", "\n").replace("\r", "\n")
