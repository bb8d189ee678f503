"""Every kind of policy that a user may pass, turned into one."""

import inspect
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol, TypeAlias

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._opponents.baselines import BASELINES, Baseline
from dudo._opponents.checked import Bids, CheckedPolicy, FunctionPolicy
from dudo._opponents.style import Style, parse_style, person_at
from dudo._policy.strategy import Strategy


class _HasTable(Protocol):
    def table(self, *args: Any, **kwargs: Any) -> Any: ...


class _OpenSpielPolicy(Protocol):
    def action_probabilities(self, *args: Any, **kwargs: Any) -> Any: ...


class _HasStrategy(Protocol):
    @property
    def strategy(self) -> Any: ...


class _HasAverage(Protocol):
    @property
    def average(self) -> Strategy: ...


_Result: TypeAlias = _HasStrategy | _HasAverage
_Player: TypeAlias = _HasTable | Callable[..., Any] | _OpenSpielPolicy | Style
Policy: TypeAlias = _Player | _Result | str | os.PathLike[str] | Sequence[Any]
"""A way of playing, in any of these forms, or a list with one for each seat.

- An object with `table(history)`, such as a `Strategy` or an `Advisor`.
- A function `(game, hand, history, rng)` that returns a move or `{move: probability}`.
- A `Style`, or the name of a style or of a baseline.
- An OpenSpiel policy.
- A result that holds a strategy, such as a `Solution`, a `Solver` or a `Match`.
- The path of a saved strategy, where a function says so.
"""


class Exported:
    """A base for a policy of ours that is dressed as another library's. Coming back, it is taken as it was."""

    exported: CheckedPolicy


def as_policy(game: Game, policy: object, also: tuple[str, ...] = ()) -> CheckedPolicy:
    """One `Policy` as an object with a checked `table(history)`. An unknown name's error lists `also` too."""
    name, source = name_of(policy), _held(policy)
    if isinstance(source, str):
        source = Baseline(game, source) if source in BASELINES else parse_style(source, (*also, *BASELINES))
    if isinstance(source, Style):
        source = person_at(game, source)
    elif is_match(source):
        source = source.strategy(game.dice, palifico=game.palifico)

    if is_function(source) and not _has_table(source):
        return CheckedPolicy(game, source, name, partial(FunctionPolicy(source, f"the policy {name}").table, game))
    if not _has_table(source) and hasattr(source, "action_probabilities"):
        from dudo.openspiel import from_policy

        source = from_policy(game, source)
    if not _has_table(source):
        raise DudoError(
            "a policy is a strategy, an object with a table(history) method, a function (game, hand, history, rng), "
            f"a dudo.Style or the name of one, not a {type(policy).__name__}"
        )
    if is_told_game(source):
        return CheckedPolicy(game, source, name, partial(_ask_with_game, source, game))
    if (made_for := game_of(source)) not in (None, game):
        raise DudoError(f"the strategy was made for {made_for!r}, not for {game!r}")
    return source if isinstance(source, CheckedPolicy) else CheckedPolicy(game, source, name, partial(_ask, source))


def by_seat(game: Game, policies: object, also: tuple[str, ...] = ()) -> list[CheckedPolicy]:
    """A policy for each seat, from one for all of them or a list with one for each."""
    if not isinstance(policies, list | tuple):
        return [as_policy(game, policies, also)] * game.seats
    if len(policies) != game.seats:
        raise DudoError(f"expected one strategy for each of the {game.seats} seats, but got {len(policies)}")
    return [as_policy(game, policy, also) for policy in policies]


def game_of(policy: object) -> Game | None:
    """The game that a policy says it was made for."""
    if isinstance(policy, list | tuple):
        return next(filter(None, map(game_of, policy)), None)
    game = getattr(_held(policy), "game", None)
    return game if isinstance(game, Game) else None


def game_for(policy: object, game: Game | None) -> Game:
    """The `game=` argument of a function that can usually do without it."""
    game = game_of(policy) if game is None else game
    if not isinstance(game, Game):
        raise DudoError(
            f"expected a Strategy, such as solution.strategy, or another policy together with game=dudo.Game(...): "
            f"a {type(policy).__name__} does not say which game it is for"
        )
    return game


def name_of(policy: object) -> str:
    """What messages and results call a policy."""
    if isinstance(policy, str | Style):
        return str(policy)
    if isinstance(policy, Baseline | CheckedPolicy):
        return policy.name
    return str(getattr(policy, "__name__", type(policy).__name__))


def is_function(policy: object) -> bool:
    """Whether it is a function of `(game, hand, history, rng)`. An OpenSpiel policy is a function of a state."""
    return callable(policy) and not hasattr(policy, "action_probabilities")


def is_match(policy: object) -> bool:
    """Whether it has a strategy for each table, as a `Match` has."""
    return callable(getattr(policy, "strategy", None)) and not callable(policy) and not _has_table(policy)


def is_told_game(policy: Any) -> bool:
    """Whether its `table` takes the round's `game`, so that it can play any round."""
    return _has_table(policy) and "game" in _parameters(policy.table)


def _parameters(function: Callable[..., Any]) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except ValueError:  # Compiled code may state none.
        return []


def _has_table(policy: object) -> bool:
    return callable(getattr(policy, "table", None))


def _held(policy: object) -> Any:
    """The policy inside a result, or else the argument itself."""
    if isinstance(policy, Exported):
        return policy.exported
    if not _has_table(policy) and not callable(policy):
        for name in ("strategy", "average"):
            if isinstance(strategy := getattr(policy, name, None), Strategy):
                return strategy
    return policy


def _ask(source: Any, history: Bids, reach: object) -> Any:
    return source.table(list(history))


def _ask_with_game(source: Any, game: Game, history: Bids, reach: object) -> Any:
    if _parameters(source.table)[0] == "game":
        return source.table(game, list(history))
    return source.table(list(history), game=game)
