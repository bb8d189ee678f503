"""The `Rules` type, its presets, and its forms as stored fields and as a TOML file."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import InitVar, asdict, dataclass, fields, replace
from types import MappingProxyType
from typing import Any, Literal, get_args, get_type_hints

from dudo._errors import DudoError
from dudo._game.notation import quote
from dudo._game.text_file import read_text

RULES_VERSION = 1
MOST_DICE = 60
_UNLIMITED = 2**31
_LARGEST_FILE = 1 << 20
# The parser's memory grows with the square of a dotted key's length.
_LONG_DOTTED_KEY = re.compile(r"^(?:[^.#\n]*+\.){100}", re.MULTILINE)

_WHOLE_NUMBERS: dict[str, tuple[int, ...] | range] = {
    "enter_wild_extra": (0, 1),
    "leave_wild_extra": (0, 1),
    "starting_dice": range(1, 31),
    "least_opening": range(1, _UNLIMITED),
    "starting_total": range(MOST_DICE + 1),
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Rules:
    """A rule set. The defaults are the ``dudo`` preset; `Rules.preset` starts from another.

    Attributes:
        wild: The face that counts for every bid.
        raises: How one bid outranks another. ``neither-down`` lets neither the quantity nor the face fall.
        wild_bids: Bids on the wild face are worth double (``halved``), rank like any other, or are barred.
        open_on_wild: Whether a round may open on the wild face.
        enter_wild_extra: After quantity Q, a halved wild bid needs (Q + this) / 2, rounded up.
        leave_wild_extra: After a halved wild bid of N, another face needs 2N + this.
        wild_bids_must_rise: Whether a halved wild bid must exceed every earlier one of the round.
        loss: A call costs one die, or the difference between count and bid.
        next_opener: Which side of a call opens the next round.
        palifico: Whether a player's first drop to one die brings a palifico round.
        calza: Whether the move ``exact`` exists.
        starting_dice: The number of dice that a right ``exact`` can restore, in a round solved on its own.
        wild_until_bid: Whether the wild face stops being wild, for the rest of the round, once anyone bids it.
        least_opening: The lowest quantity that may open a round, or all the dice if they are fewer.
        palifico_wild: Whether the wild face stays wild in a palifico round.
        palifico_change_face: Who may change the face in a palifico round: nobody, or players with one die.
        palifico_with_two: Whether there are palifico rounds with two players left.
        calza_with_two: Whether ``exact`` is also a move between the last two players.
        calza_reward: A right ``exact`` wins a die back, or costs every other player one.
        calza_needs_half: Whether ``exact`` needs half the starting dice still in play, or a claimant with one die.
        starting_total: All the dice that the match began with, for `calza_needs_half`. With 0 a match counts its
            own, and a round solved on its own takes `starting_dice` for each of its seats.
    """

    wild: Literal["ones", "highest", "none"] = "ones"
    raises: Literal["quantity-then-face", "face-then-quantity", "neither-down"] = "quantity-then-face"
    wild_bids: Literal["halved", "ordinary", "never"] = "halved"
    open_on_wild: bool = False
    enter_wild_extra: int = 0
    leave_wild_extra: int = 1
    wild_bids_must_rise: bool = False
    loss: Literal["one-die", "difference"] = "one-die"
    next_opener: Literal["loser", "winner"] = "loser"
    palifico: bool = False
    calza: bool = False
    starting_dice: int = 5
    wild_until_bid: bool = False
    least_opening: int = 1
    palifico_wild: bool = False
    palifico_change_face: Literal["never", "one-die"] = "never"
    palifico_with_two: bool = False
    calza_with_two: bool = False
    calza_reward: Literal["gain-die", "others-lose"] = "gain-die"
    calza_needs_half: bool = False
    starting_total: int = 0
    version: InitVar[int] = RULES_VERSION  # so that the stored form can be passed as keywords

    def __post_init__(self, version: int) -> None:
        _check_version(version)
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if type(value) is not type(choices[0]) or value not in choices:
                raise DudoError(f"the rule {name} cannot be {quote(value)}: choose {_describe_choices(name)}")
        if loop := _endless_bids(self):
            raise DudoError(
                f"under these rules a round could go on for ever: {loop}, ...; wild_bids_must_rise = true would end it"
            )

    @classmethod
    def preset(cls, name: str, **changes: Any) -> Rules:
        """The preset called `name`, with any fields changed: ``Rules.preset("pacos", open_on_wild=True)``."""
        return _changed(_preset_named(name), changes)

    @property
    def name(self) -> str:
        """The preset that these rules equal, or "house"."""
        return next((name for name, preset in PRESETS.items() if preset == self), "house")

    def to_dict(self) -> dict[str, Any]:
        """Every field and a format version, as plain values for JSON. ``Rules(**fields)`` is the way back."""
        return {"version": RULES_VERSION, **asdict(self)}

    def __repr__(self) -> str:
        changed = [field.name for field in fields(self) if getattr(self, field.name) != field.default]
        return f"Rules({', '.join(f'{name}={getattr(self, name)!r}' for name in changed)})"


# The values that each field can take.
CHOICES: Mapping[str, tuple[Any, ...] | range] = {
    name: _WHOLE_NUMBERS.get(name) or get_args(hint) or (True, False)
    for name, hint in get_type_hints(Rules).items()
    if name != "version"
}
# Every stored game has these. The rest are stored only where they are set, so a game that sets none of them has the
# stored form, and so the cache entry, that version 0.1.0 gave it.
_ALWAYS_STORED = ("version", *list(CHOICES)[:12])


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise DudoError(f"the rules' version must be a whole number such as {RULES_VERSION}, not {quote(version)}")
    if version > RULES_VERSION:
        raise DudoError(f"the rules are version {version}, newer than this dudo reads ({RULES_VERSION}): upgrade it")


def _endless_bids(rules: Rules) -> str | None:
    """Bids that could repeat for ever, if any. Only a halved wild bid lets the bidding come back to where it was."""
    if rules.wild == "none" or rules.wild_bids != "halved" or rules.wild_bids_must_rise:
        return None
    wild = 1 if rules.wild == "ones" else 6
    if rules.enter_wild_extra == rules.leave_wild_extra == 0:
        return f"3x{wild}, 6x2, 3x{wild}"
    if rules.raises == "face-then-quantity":
        return f"1x{wild}, 3x2, 1x3, 1x{wild}"
    return None


PRESETS: Mapping[str, Rules] = MappingProxyType(
    {
        "dudo": Rules(),
        "pacos": Rules(raises="neither-down", leave_wild_extra=0, wild_bids_must_rise=True),
        "perudo": Rules(palifico=True, calza=True),
        "openspiel": Rules(wild="highest", wild_bids="ordinary", open_on_wild=True),
        "openspiel-reset-quantity": Rules(
            wild="highest", raises="face-then-quantity", wild_bids="ordinary", open_on_wild=True
        ),
        "bluff": Rules(
            wild="highest",
            open_on_wild=True,
            enter_wild_extra=1,
            leave_wild_extra=0,
            loss="difference",
            next_opener="winner",
        ),
        "plain": Rules(wild="none", wild_bids="ordinary", open_on_wild=True),
        "joker": Rules(wild_bids="never"),
    }
)


def own_name(rules: Rules) -> str:
    """What the players call their rules. A match writes its starting dice into them, which makes no house rules."""
    return replace(rules, starting_dice=Rules.starting_dice, starting_total=Rules.starting_total).name


def describe_house_rules(rules: Rules) -> str:
    """The nearest preset and the fields that differ from it, as in ``perudo, least_opening=2``."""

    def changes(preset: str) -> list[str]:
        usual = asdict(PRESETS[preset])
        return [f"{name}={value}".lower() for name, value in asdict(rules).items() if value != usual[name]]

    nearest = min(PRESETS, key=lambda preset: len(changes(preset)))
    return ", ".join([nearest, *changes(nearest)])


def stored_rules(rules: Rules) -> dict[str, Any]:
    """`Rules.to_dict`, without the optional fields that are at their defaults."""
    defaults = PRESETS["dudo"].to_dict()
    return {name: value for name, value in rules.to_dict().items() if name in _ALWAYS_STORED or value != defaults[name]}


def rules_from_dict(stored: Mapping[str, Any]) -> Rules:
    """Rules from stored fields. Those left out come from the entry ``preset``, or from ``dudo``."""
    if not isinstance(stored, Mapping):
        raise DudoError(f"rules are stored as a table of fields, not as {quote(stored)}")
    changes = dict(stored)
    _check_version(changes.pop("version", RULES_VERSION))
    return _changed(_preset_named(changes.pop("preset", "dudo")), changes)


def resolve_rules(rules: Rules | str | os.PathLike[str] | Mapping[str, Any]) -> Rules:
    """The rules that a user means by a `Rules`, a preset's name, the path of a TOML file or stored fields."""
    if isinstance(rules, Mapping):
        return rules_from_dict(rules)
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, os.PathLike) or (isinstance(rules, str) and rules.lower().endswith(".toml")):
        return _read_file(rules)
    if isinstance(rules, str) and rules.strip().lower() not in PRESETS and os.path.isfile(rules):
        return _read_file(rules)
    return _preset_named(rules, hint=", or give a .toml file")


def _read_file(path: str | os.PathLike[str]) -> Rules:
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
        lines.append(f"{name} = {json.dumps(getattr(rules, name))}".ljust(34) + f"# {_describe_choices(name)}")
    return "\n".join(lines) + "\n"


def _describe_choices(field: str) -> str:
    """The values that a field of `Rules` can take, spelled as in TOML."""
    choices = CHOICES[field]
    if isinstance(choices, range):
        return f"a whole number from {choices[0]} " + ("up" if choices.stop == _UNLIMITED else f"to {choices[-1]}")
    return " or ".join(json.dumps(choice) for choice in choices)


def _preset_named(name: object, hint: str = "") -> Rules:
    """The preset of that name, in any letter case. `hint` ends the message if there is none."""
    key = name.strip().lower() if isinstance(name, str) else ""
    if key not in PRESETS:
        raise DudoError(f"unknown preset {quote(name)}: choose from {', '.join(PRESETS)}{hint}")
    return PRESETS[key]


def _changed(rules: Rules, changes: Mapping[str, Any]) -> Rules:
    for name in changes:
        if name not in CHOICES:
            raise DudoError(f"unknown rule field {quote(name)}: choose from {', '.join(CHOICES)}")
    return Rules(**(asdict(rules) | dict(changes)))
