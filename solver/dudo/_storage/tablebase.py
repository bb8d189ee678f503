"""The solved two-player rounds that ship with the package. Looking one up needs no Numba and no cache folder."""

from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from dudo._errors import DudoError
from dudo._game.game import Game, game_from_dict, round_key
from dudo._game.notation import quote
from dudo._game.rules import Rules
from dudo._policy.solution import Solution
from dudo._storage.archive import read_archive, refusing_damage
from dudo._storage.solution import COMPACT, solution_from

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
    return _kept_table(game)


def covers(game: Game) -> bool:
    """Whether `tablebase` has this round."""
    return shipped_game(game) is not None


def shipped_games(rules: Rules | str) -> list[Game]:
    """Every table of a match under these rules, by the opener's dice and then the other's."""
    return [Game(dice, rules) for dice in product(range(1, MOST_DICE + 1), repeat=2)]


def table_name(game: Game) -> str:
    """Such as `dudo-5v4`."""
    return f"{game.rules.name}-{'v'.join(map(str, game.dice))}"


def table_path(game: Game) -> Path:
    """The file of one of `shipped_games`."""
    return FOLDER / f"{table_name(game)}.npz"


@lru_cache(maxsize=256)
def shipped_game(game: Game) -> Game | None:
    """The table that is the same round as `game`, if there is one."""
    if game.seats != 2 or game.faces != FACES or max(game.dice) > MOST_DICE:
        return None
    tables = [Game(game.dice, rules) for rules in RULES]
    if game in tables:
        return game
    return next((table for table in tables if round_key(table) == round_key(game)), None)


def read_table(game: Game, check: bool = False) -> Solution:
    """`tablebase`, read afresh. With `check` it is unpacked at once, and must be a legal strategy."""
    shipped = shipped_game(game)
    if shipped is None:
        raise DudoError(f"{game!r} is not covered: {COVERAGE}. Solve it with `dudo solve`, or dudo.solve in Python")
    path = table_path(shipped)
    try:
        content = read_archive(path, COMPACT)  # This compares every checksum.
        with refusing_damage(path):
            if game_from_dict(content[1]["game"]) != shipped:
                raise DudoError(f"{path} holds another table")
        return solution_from(content, path, check, game=game)
    except DudoError as error:
        raise damaged(str(error)) from error


def damaged(why: str) -> DudoError:
    """`why` names the file."""
    return DudoError(f"{why}. The tablebase cannot answer without it: reinstall dudo-solver")


_kept_table = cache(read_table)
