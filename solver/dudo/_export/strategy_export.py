"""Write a strategy as CSV or JSON: choose the decisions that go into the file, and format them."""

import json
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from dudo._errors import DudoError
from dudo._evaluate.tabulate import tabulate
from dudo._game.game import Game, bidding_of, trace
from dudo._opponents.kinds import Policy, game_for
from dudo._policy.runs import run_numbers, runs
from dudo._policy.strategy import NEVER, Strategy, row_count, trees_of
from dudo._policy.table import hand_text
from dudo._policy.tree import NONE, PolicyTree
from dudo._storage.atomic import atomic_write
from dudo._storage.strategy_files import ANYWHERE, COLUMNS, FORMAT, VERSION

_MOST_ROWS = 20_000_000  # about 1 GB of text
_ROWS_AT_ONCE = 50_000  # More are formatted a little faster, in more memory.

SPREADSHEET_ROWS = 1_048_576  # Excel's and LibreOffice's limit.
# The most rows and decisions in a partial file. More covers rarer play, and opens more slowly.
TOP_ROWS, _TOP_DECISIONS = 100_000, 5_000


class _Decisions(NamedTuple):
    """Some decisions of one seat, with a row for each move of each hand that can be there."""

    seat: int
    histories: np.ndarray  # [decision], as text
    reached: np.ndarray  # [decision]
    decision: np.ndarray  # [row]; rows are in order of decision, and then of hand
    hand: np.ndarray  # [row]
    move: np.ndarray  # [row]
    probability: np.ndarray  # [row]


class _Listing(NamedTuple):
    game: Game
    parts: list[_Decisions]
    whole: bool  # False if only the most visited decisions are listed.
    calling_elsewhere: list[int]  # The seats that call at every decision that is not listed.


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
    writer(_list_whole(tabulated), Path(path))


def write_strategy_files(strategy: Strategy, folder: Path) -> bool:
    """Write both formats: whole if a spreadsheet can hold that, or else the top decisions. Return whether whole."""
    whole = _spare_rows(strategy) >= 0
    listing = _list_whole(strategy) if whole else _list_most_visited(strategy)
    for suffix, writer in _WRITERS.items():
        writer(listing, folder / f"{'strategy' if whole else 'strategy-top'}{suffix}")
    return whole


# No move or hand needs quoting, so both writers join arrays of text, many times faster than `csv` and `json`.


def _write_csv(listing: _Listing, path: Path) -> None:
    hands, moves = _hand_texts(listing.game, "{},"), _move_texts(listing.game, "{},")
    with atomic_write(path) as file:
        file.write(",".join(COLUMNS) + "\n")
        for part in listing.parts:
            starts = (f"{part.seat}," + part.histories + ",")[part.decision]
            _write_rows(file, starts, hands[part.seat][part.hand], moves[part.move], part.probability, "\n")
        file.writelines(f"{seat},{ANYWHERE},{ANYWHERE},call,1\n" for seat in listing.calling_elsewhere)


def _write_json(listing: _Listing, path: Path) -> None:
    hands, moves = _hand_texts(listing.game, '"{}": {{'), _move_texts(listing.game, '"{}": ')
    header = {
        "format": FORMAT,
        "version": VERSION,
        "game": listing.game.to_dict(),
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


def _spare_rows(strategy: Strategy) -> int:
    """How many of a spreadsheet's rows the strategy leaves free at least. Negative if it might not fit."""
    return SPREADSHEET_ROWS - 1 - row_count(strategy) - strategy.game.seats


def _list_whole(strategy: Strategy) -> _Listing:
    """Enough decisions to define the strategy exactly, by seat and then by the number of bids.

    "Anywhere else, call" is avoided where it can be, since it would also hide a row that gets deleted by mistake.
    """
    walk, room = _Walk(strategy), _spare_rows(strategy) // strategy.game.seats
    parts, calling_elsewhere = [], []
    for seat in range(strategy.game.seats):
        try:
            parts += list(walk.decisions(seat, room))
        except _CannotListAllError:
            calling_elsewhere.append(seat)
            parts += walk.decisions(seat, None)
    return _Listing(strategy.game, parts, True, calling_elsewhere)


def _list_most_visited(strategy: Strategy) -> _Listing:
    """The decisions that play reaches most often, best first, in about `TOP_ROWS` rows."""
    game, parts, rows = strategy.game, [], 0
    for history, table, _ in islice(strategy.decisions(), _TOP_DECISIONS):
        seat, text = len(history) % game.seats, np.array([" ".join(history)], object)
        reach = trees_of(strategy)[seat].own_reach(trace(game, history)[0], seat, game.seats, len(table.hands))
        hand, column = np.nonzero(table.probabilities * reach[:, None])
        moves, chances = np.array([bidding_of(game).ids[move] for move in table.moves]), table.probabilities
        parts.append(_Decisions(seat, text, np.array([True]), 0 * hand, hand, moves[column], chances[hand, column]))
        rows += len(hand)
        if rows >= TOP_ROWS:
            break
    return _Listing(game, parts, False, [])


class _CannotListAllError(Exception):
    """Some turns are not in the seat's tree, and they are too many or have more moves than a call."""


class _Level(NamedTuple):
    """Histories with the same number of bids."""

    texts: np.ndarray  # [history]
    states: np.ndarray  # [history]
    nodes: np.ndarray  # [seat, history]: the node in each seat's tree, or NONE
    masses: np.ndarray  # [seat, history]: the chance that each seat's own play allows the history
    reach: np.ndarray  # [history, hand]: the same by hand, for the seat that is being listed


class _Walk:
    """Goes through the histories that one seat's own play allows, a level at a time."""

    def __init__(self, strategy: Strategy) -> None:
        self._game, self._bidding, self._policies = strategy.game, bidding_of(strategy.game), trees_of(strategy)
        self._edges = [_EdgeFinder(policy, len(self._bidding.moves)) for policy in self._policies]
        self._names = np.array([str(move) for move in self._bidding.moves], object)
        self._most_raises = np.zeros(len(self._bidding.next_state), np.int64)  # [state]: in the rest of the round
        for state, following in reversed(list(enumerate(self._bidding.next_state))):
            self._most_raises[state] = self._most_raises[following[following >= 0]].max(initial=-1) + 1

    def decisions(self, seat: int, room: int | None) -> Iterator[_Decisions]:
        """Every turn of the seat, with at most `room` rows for the forced calls that its tree leaves out.

        With None, only the turns that "anywhere else, call" does not cover.
        """
        seats, hands, lists_all = self._game.seats, len(self._game.hands(seat)), room is not None
        start = np.zeros((seats, 1), np.int64)
        level = _Level(np.array([""], object), start[0], start, np.ones((seats, 1)), np.ones((1, hands)))
        for turn in count():
            if not len(level.texts):
                return
            unstored, turns_left = level.nodes[seat] == NONE, (seat - turn) % seats
            if (self._most_raises[level.states[unstored]] > turns_left).any():
                raise _CannotListAllError
            if turns_left:
                parents, bids = self._bids_of_others(level, seat, lists_all)
                reach = level.reach[parents]
            else:
                parents, moves, shares = self._own_moves(level, seat)
                yield self._rows(level, seat, parents, moves, shares, lists_all)
                if room is not None:
                    room -= hands * int(unstored.sum())
                    if room < 0 or self._bidding.may_exact[level.states[unstored]].any():
                        raise _CannotListAllError
                    forced = np.flatnonzero(unstored)
                    calls = np.full(len(forced), self._bidding.bids)
                    yield self._rows(level, seat, forced, calls, np.ones((len(forced), hands)), lists_all)
                reach = level.reach[parents] * shares
                goes_on = (moves < self._bidding.bids) & reach.any(axis=1)
                parents, bids, reach = parents[goes_on], moves[goes_on], reach[goes_on]
            level = self._after(level, turn, parents, bids, reach)
            if not lists_all:
                stored = level.nodes[seat] != NONE
                texts, states, nodes, masses, reach = level
                level = _Level(texts[stored], states[stored], nodes[:, stored], masses[:, stored], reach[stored])

    def _stored_edges(self, level: _Level, seat: int) -> tuple[np.ndarray, np.ndarray]:
        """The edges that leave the level in the seat's tree, each with the history that it leaves."""
        stored, first = np.flatnonzero(level.nodes[seat] != NONE), self._policies[seat].first
        nodes = level.nodes[seat, stored]
        counts = first[nodes + 1] - first[nodes]
        return np.repeat(stored, counts), runs(first[nodes], counts)

    def _own_moves(self, level: _Level, seat: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each edge at the seat's own turn: its history, its move and its probabilities `[hand]`."""
        policy, (parents, edges) = self._policies[seat], self._stored_edges(level, seat)
        nodes = level.nodes[seat, parents]
        places = edges - policy.first[nodes]
        weights = policy.weights[policy.row[nodes] + places, : level.reach.shape[1]].astype(np.float64)
        totals = np.add.reduceat(weights, np.flatnonzero(places == 0))
        return parents, policy.move[edges], weights / totals[np.cumsum(places == 0) - 1]

    def _bids_of_others(self, level: _Level, seat: int, lists_all: bool) -> tuple[np.ndarray, np.ndarray]:
        """The histories and bids of the seat's tree, and with `lists_all` every other legal bid after them."""
        parents, edges = self._stored_edges(level, seat)
        moves = self._policies[seat].move[edges]
        parents, bids = parents[moves < self._bidding.bids], moves[moves < self._bidding.bids]
        if not lists_all:
            return parents, bids
        missing = self._bidding.next_state[level.states] >= 0
        missing[parents, bids] = False
        parents, bids = np.hstack([[parents, bids], np.nonzero(missing)])
        order = np.argsort(parents, kind="stable")
        return parents[order], bids[order]

    def _after(self, level: _Level, turn: int, parents: np.ndarray, bids: np.ndarray, reach: np.ndarray) -> _Level:
        nodes, masses = level.nodes[:, parents], level.masses[:, parents]
        masses[turn % self._game.seats] = 0.0  # unless the bidder's tree has the bid
        for seat, policy in enumerate(self._policies):
            found, edges = self._edges[seat].find(nodes[seat], bids)
            nodes[seat] = NONE
            nodes[seat, found], masses[seat, found] = policy.child[edges], policy.mass[edges]
        texts = level.texts[parents] + (" " + self._names if turn else self._names)[bids]
        return _Level(texts, self._bidding.next_state[level.states[parents], bids], nodes, masses, reach)

    def _rows(
        self, level: _Level, seat: int, parents: np.ndarray, moves: np.ndarray, shares: np.ndarray, lists_all: bool
    ) -> _Decisions:
        reached = level.masses.prod(axis=0) > NEVER
        played = (shares > 0) & (level.reach[parents] > 0)  # The row of a hand that never comes here is only filler.
        if not lists_all:
            listed = reached.copy()
            listed[parents[played.any(axis=1) & (moves != self._bidding.bids)]] = True
            played &= listed[parents, None]
        edge, hand = np.nonzero(played)
        order = np.lexsort((hand, parents[edge]))
        edge, hand = edge[order], hand[order]
        kept, decision = np.unique(parents[edge], return_inverse=True)
        return _Decisions(seat, level.texts[kept], reached[kept], decision, hand, moves[edge], shares[edge, hand])


class _EdgeFinder:
    """`PolicyTree.edge`, for many nodes and moves at once."""

    def __init__(self, policy: PolicyTree, moves: int) -> None:
        keys = run_numbers(np.diff(policy.first)) * moves + policy.move
        self._moves, self._order = moves, np.argsort(keys)
        self._keys = np.append(keys[self._order], np.iinfo(np.int64).max)  # so that every search lands on a key

    def find(self, nodes: np.ndarray, moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of the pairs have an edge, and those edges."""
        wanted = nodes * self._moves + moves
        places = np.searchsorted(self._keys, wanted)
        found = self._keys[places] == wanted
        return found, self._order[places[found]]
