"""Write a strategy as CSV or JSON."""

from __future__ import annotations

import json
from pathlib import Path
from typing import IO

import numpy as np

from dudo._errors import DudoError
from dudo._evaluate.tabulate import tabulate
from dudo._export.listing import Listing, list_most_visited, list_whole, spare_rows
from dudo._game.game import Game, bidding_of, game_to_dict
from dudo._opponents.kinds import Policy, game_for
from dudo._policy.strategy import Strategy, row_count
from dudo._policy.table import hand_text
from dudo._storage.atomic import atomic_write
from dudo._storage.strategy_files import COLUMNS, FORMAT, VERSION
from dudo._storage.strategy_rows import ANYWHERE

_MOST_ROWS = 20_000_000  # about 1 GB of text
_ROWS_AT_ONCE = 50_000  # More are formatted a little faster, in more memory.


def write_strategy(strategy: Policy, path: str | Path, *, game: Game | None = None) -> None:
    """Write a whole policy of any kind to a `.csv` or `.json` file, even one too long for a spreadsheet.

    Args:
        game: Needed only for a policy that does not say which game it is for, such as a function or a style.
    """
    game = game_for(strategy, game)
    writer = _WRITERS.get(Path(path).suffix.lower())
    if writer is None:
        raise DudoError(f"cannot tell what format {path} should have: end its name in .csv or .json")
    tabulated = tabulate(game, strategy, alone=True)
    if (rows := row_count(tabulated)) > _MOST_ROWS:
        raise DudoError(f"this strategy has up to {rows:,} rows, past the limit of {_MOST_ROWS:,}: use solution.save")
    writer(list_whole(tabulated), Path(path))


def write_strategy_files(strategy: Strategy, folder: Path) -> bool:
    """Write both formats: whole if a spreadsheet can hold that, or else the top decisions. Return whether whole."""
    whole = spare_rows(strategy) >= 0
    listing = list_whole(strategy) if whole else list_most_visited(strategy)
    for suffix, writer in _WRITERS.items():
        writer(listing, folder / f"{'strategy' if whole else 'strategy-top'}{suffix}")
    return whole


# No move or hand needs quoting, so both writers join arrays of text, many times faster than `csv` and `json`.


def _write_csv(listing: Listing, path: Path) -> None:
    hands, moves = _hand_texts(listing.game, "{},"), _move_texts(listing.game, "{},")
    with atomic_write(path) as file:
        file.write(",".join(COLUMNS) + "\n")
        for part in listing.parts:
            starts = (f"{part.seat}," + part.histories + ",")[part.decision]
            _write_rows(file, starts, hands[part.seat][part.hand], moves[part.move], part.probability, "\n")
        file.writelines(f"{seat},{ANYWHERE},{ANYWHERE},call,1\n" for seat in listing.calling_elsewhere)


def _write_json(listing: Listing, path: Path) -> None:
    hands, moves = _hand_texts(listing.game, '"{}": {{'), _move_texts(listing.game, '"{}": ')
    header = {
        "format": FORMAT,
        "version": VERSION,
        "game": game_to_dict(listing.game),
        "whole": listing.whole,
        "calling_elsewhere": listing.calling_elsewhere,
    }
    with atomic_write(path) as file:
        file.write(json.dumps(header).removesuffix("}") + ', "decisions": [')
        for number, part in enumerate(part for part in listing.parts if len(part.histories)):
            # What stands before a move depends on whether it is the first of its hand, or of its decision.
            new_decision = np.diff(part.decision, prepend=-1) > 0
            new_hand = new_decision | (np.diff(part.hand, prepend=-1) > 0)
            reached = np.where(part.reached, "true", "false").astype(object)
            heads = f'\n{{"seat": {part.seat}, "history": "' + part.histories + '", "reached": ' + reached
            heads[1:] = "}}}," + heads[1:]
            starts = np.where(new_hand, "}, ", ", ").astype(object)
            starts[new_decision] = heads + ', "hands": {'
            file.write("," if number else "")
            hand_starts = np.where(new_hand, hands[part.seat][part.hand], "")
            _write_rows(file, starts, hand_starts, moves[part.move], part.probability, "")
            file.write("}}}")
        file.write("\n]}\n")


def _write_rows(
    file: IO[str], starts: np.ndarray, hands: np.ndarray, moves: np.ndarray, probabilities: np.ndarray, end: str
) -> None:
    # Ten significant digits keep exploitability to about 1e-9, and never round a played move to zero.
    row = "%s%s%s%.10g" + end
    for first in range(0, len(starts), _ROWS_AT_ONCE):
        cells = np.column_stack([each[first : first + _ROWS_AT_ONCE] for each in (starts, hands, moves, probabilities)])
        file.write(row * len(cells) % tuple(cells.ravel()))


def _hand_texts(game: Game, form: str) -> list[np.ndarray]:
    return [np.array([form.format(hand_text(hand)) for hand in game.hands(seat)], object) for seat in range(game.seats)]


def _move_texts(game: Game, form: str) -> np.ndarray:
    return np.array([form.format(move) for move in bidding_of(game).moves], object)


_WRITERS = {".csv": _write_csv, ".json": _write_json}
