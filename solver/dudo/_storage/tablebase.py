"""The solved two-player rounds that ship with the package. Looking one up needs no Numba and no cache folder."""

from __future__ import annotations

from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from dudo._errors import DudoError
from dudo._game.game import Game, game_from_dict
from dudo._game.identity import round_key
from dudo._game.notation import quote
from dudo._storage.archive import read_archive, refusing_damage
from dudo._storage.compact import COMPACT, unpack_compact
from dudo._storage.solution import Solution

FOLDER = Path(__file__).with_name("tables")
RULES = ("dudo", "pacos")
MOST_DICE, FACES = 5, 6
COVERAGE = (
    f"the tablebase has two players with 1 to {MOST_DICE} six-sided dice each, under {' or '.join(RULES)} or any rules "
    "with the same round"
)


def tablebase(game: Game) -> Solution:
    """The solution of a two-player round that ships with the package. Nothing is solved, so it comes at once.

    It covers one to five dice each under `dudo` and `pacos`, and under any rules whose round is the same, such as
    `perudo` with two players. Any other game raises `DudoError`.
    """
    if not isinstance(game, Game):
        raise DudoError(f"expected a dudo.Game, such as dudo.Game((5, 5)), not {quote(game)}")
    shipped = shipped_game(game)
    if shipped is None:
        raise DudoError(f"{game!r} is not covered: {COVERAGE}. Solve it with dudo.solve(game) or `dudo solve`")
    return _read_table(FOLDER / f"{table_name(shipped)}.npz", game)


def covers(game: Game) -> bool:
    """Whether `tablebase` has this round."""
    return shipped_game(game) is not None


def shipped_games(rules: str) -> list[Game]:
    """The tables of one of `RULES`, by the opener's dice and then the other's."""
    return [Game(dice, rules) for dice in product(range(1, MOST_DICE + 1), repeat=2)]


def table_name(game: Game) -> str:
    """Such as `dudo-5v4`."""
    return f"{game.rules.name}-{'v'.join(map(str, game.dice))}"


@lru_cache(maxsize=256)
def shipped_game(game: Game) -> Game | None:
    """The table that is the same round as `game`, if there is one."""
    if game.seats != 2 or game.faces != FACES or max(game.dice) > MOST_DICE:
        return None
    tables = [Game(game.dice, rules) for rules in RULES]
    if game in tables:
        return game
    return next((table for table in tables if round_key(table) == round_key(game)), None)


@cache
def _read_table(path: Path, game: Game) -> Solution:
    try:
        content = read_archive(path, COMPACT)  # This compares every checksum.
        with refusing_damage(path):
            if game_from_dict(content[1]["game"]) != shipped_game(game):
                raise DudoError(f"{path} holds another table")
        return unpack_compact(content, path, check=False, game=game)
    except DudoError as error:
        raise DudoError(f"the tablebase is damaged, so reinstall dudo-solver: {error}") from error
