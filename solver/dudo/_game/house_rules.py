"""The rules that a user names: a preset, or house rules in a TOML file."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from dudo._errors import DudoError
from dudo._game.rules import (
    CHOICES,
    PRESETS,
    RULES_VERSION,
    Rules,
    describe_choices,
    preset_named,
    rules_from_dict,
    toml_value,
)
from dudo._game.text_file import read_text

_LARGEST_FILE = 1 << 20
# The parser's memory grows with the square of a dotted key's length.
_LONG_DOTTED_KEY = re.compile(r"^(?:[^.#\n]*+\.){100}", re.MULTILINE)


def resolve_rules(rules: Rules | str | os.PathLike[str] | Mapping[str, Any]) -> Rules:
    """The rules that a user means by a `Rules`, a preset's name, the path of a TOML file or stored fields."""
    if isinstance(rules, Mapping):
        return rules_from_dict(rules)
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, os.PathLike) or (isinstance(rules, str) and _names_a_file(rules)):
        return read_house_rules(rules)
    return preset_named(rules, hint=", or give a .toml file")


def read_house_rules(path: str | os.PathLike[str]) -> Rules:
    """The rules in a TOML file: an optional ``preset`` and ``version``, and the fields that differ."""
    text = read_text(path, "rules file", _LARGEST_FILE)
    try:
        if _LONG_DOTTED_KEY.search(text):
            raise RecursionError
        stored = tomllib.loads(text)
        if not stored:
            raise DudoError('it sets no rules: write at least preset = "dudo"')
        return rules_from_dict(stored)
    except RecursionError:
        raise DudoError(f"{path} is nested too deeply: a rules file has one `field = value` a line") from None
    except DudoError as error:
        raise DudoError(f"{path}: {error}") from None
    except ValueError as error:
        raise DudoError(f"{path} is not valid TOML: {error}") from None


def rules_to_toml(rules: Rules) -> str:
    """A rules file that sets every field, with its choices in a comment."""
    lines = [f"version = {RULES_VERSION}"]
    for name in CHOICES:
        lines.append(f"{name} = {toml_value(getattr(rules, name))}".ljust(34) + f"# {describe_choices(name)}")
    return "\n".join(lines) + "\n"


def _names_a_file(text: str) -> bool:
    return text.lower().endswith(".toml") or (text.strip().lower() not in PRESETS and os.path.isfile(text))
