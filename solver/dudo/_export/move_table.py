"""One decision as a table of hands against moves, and where each row comes from."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from dudo._advice.advisor import Advisor, basis_of, spot_of
from dudo._advice.choices import noise_of, ties
from dudo._advice.wording import describe_source
from dudo._game.game import wild_of
from dudo._game.moves import Move
from dudo._game.notation import History, describe_dice, describe_move
from dudo._game.odds import best_faces, matching_dice
from dudo._game.situation import Situation
from dudo._policy.solution import Solution, describe_givens, givens_of, solution_spot
from dudo._policy.spot import Spot

SOLVED, LOCKED = "solved", "locked"
VISIBLE = 0.005  # Anything less would print as 0%.
_ABSENT = 1e-5  # Averages keep a trace of every hand. One that comes this much less often than another does not come.
_RAREST_SHOWN = 1e-4  # of rounds: a smaller share of play is mostly the error of the solve


class MoveValues(NamedTuple):
    """What the moves of a `MoveTable` are worth."""

    values: np.ndarray  # [row, move]: the expected payoff
    best: np.ndarray  # [row]: the value of the best move, or of the lock
    tied: np.ndarray  # [row, move]: whether the move is no mistake
    estimated: tuple[Move, ...]  # priced by looking one turn ahead, and not by a solve
    noise: float
    is_match: bool  # whether values are chances of winning the match


class MoveTable(NamedTuple):
    """Rows against moves. A row is a hand or, in a summary, all hands of one kind."""

    situation: Situation
    moves: tuple[Move, ...]
    names: list[str]  # [row]
    groups: dict[int, str]  # the name of each row's group, in the order in which rows are shown
    probabilities: np.ndarray  # [row, move]
    likelihood: np.ndarray  # [row]: the chance of holding it, given the bids
    statuses: np.ndarray  # [row]: "solved" or "locked" for stored play, or the advisor's "re-solved" or "odds"
    notes: list[str]  # where the rows come from
    values: MoveValues | None  # With them the table has every move that was solved, played or not.
    fractions: dict[Move, np.ndarray] | None = None  # an exact solution's probabilities, true in the solved rows
    row_kind: str = "hand"


def move_table(advisor: Advisor, history: History = (), with_values: bool = False) -> MoveTable:
    """The decision after any legal history: the stored strategy's rows where they are advice, else the advisor's."""
    situation = Situation.after(advisor.game, history)
    spot, hands = spot_of(advisor, situation, cached=True), advisor.game.hands(situation.seat)
    probabilities, statuses, fractions = spot.probabilities, np.full(len(hands), spot.source), None
    note = source_note(advisor, situation, spot)
    if spot.source == SOLVED:
        solution, bids = advisor.solution, situation.bids
        probabilities, statuses = _stored_rows(solution, situation, spot)
        note += _describe_share(solution, bids)
        if (exact := solution.fractions(bids)) is not None:
            fractions = dict(zip(solution.strategy.table(bids).moves, exact.T, strict=True))

    is_priced = np.array([move not in spot.estimated for move in spot.moves])
    kept = np.flatnonzero(probabilities.any(axis=0) | (is_priced & with_values))
    best, tied, noise = spot.values.max(axis=1), ties(spot), noise_of(spot)
    for row in np.flatnonzero(statuses == LOCKED):  # A locked hand has no choice, so it is worth what its lock is.
        best[row] = probabilities[row] @ spot.values[row]
        tied[row] = abs(spot.values[row] - best[row]) <= noise
    is_match = advisor.payoffs is not None and advisor.payoffs.min() >= 0
    values = MoveValues(spot.values[:, kept], best, tied[:, kept], spot.estimated, noise, is_match)
    return MoveTable(
        situation=situation,
        moves=tuple(spot.moves[column] for column in kept),
        names=[" ".join(map(str, hand)) for hand in hands],
        groups={row: name if situation.bids else f"Best face {face}" for row, face, name in _kinds(situation)},
        probabilities=probabilities[:, kept],
        likelihood=spot.beliefs[situation.seat],
        statuses=statuses,
        notes=[note],
        values=values if with_values else None,
        fractions=fractions,
    )


def _stored_rows(solution: Solution, situation: Situation, spot: Spot) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities and statuses. Where the advisor's tidying would not show, the stored numbers stay."""
    if givens_of(solution):
        locked = solution.locks[situation.bids].hands if situation.bids in solution.locks else ()
        is_locked = [hand in locked for hand in solution.game.hands(situation.seat)]
        return spot.probabilities, np.where(is_locked, LOCKED, SOLVED)
    stored, rows = solution_spot(solution, situation.bids) or spot, np.zeros_like(spot.probabilities)
    rows[:, [spot.moves.index(move) for move in stored.moves]] = stored.probabilities
    comes = spot.own_reach > _ABSENT * spot.own_reach.max()
    is_stored = comes & (np.abs(rows - spot.probabilities).max(axis=1) < VISIBLE)
    return np.where(is_stored[:, None], rows, spot.probabilities), np.where(is_stored, SOLVED, "re-solved")


def _kinds(situation: Situation) -> list[tuple[int, int, str]]:
    """Each hand's row, the face that matters to it, and a name for how many of those it holds. Strongest first.

    The face is that of the standing bid or, at the opening, the hand's best.
    """
    faces, counts = best_faces(situation.game, situation.seat)
    if bid := situation.standing:
        faces, counts = np.full_like(faces, bid.face), matching_dice(situation.game, situation.seat, situation.state)
    return [
        (row, faces[row], f"{describe_dice(counts[row])} towards {describe_move(bid) if bid else f'{faces[row]}s'}")
        for row in np.lexsort((-counts, faces)).tolist()
    ]


def summarise(table: MoveTable) -> MoveTable:
    """One row for each kind of hand. Hands that are mostly wild stay apart, because they can raise on any face."""
    game, seat = table.situation.game, table.situation.seat
    many, kinds = (game.dice[seat] + 1) // 2, defaultdict(list)
    for row, face, name in _kinds(table.situation):
        is_wild = face != wild_of(game) and game.hands(seat)[row].count(wild_of(game)) >= many
        kinds[f"{name}, {many}+ wild" if is_wild else name].append(row)
    names = sorted(kinds, key=lambda name: name.endswith("wild"))

    is_of_kind = np.array([np.isin(range(len(table.names)), kinds[name]) for name in names])  # [kind, hand]
    likelihood = is_of_kind @ table.likelihood
    weights = is_of_kind * np.where(likelihood[:, None] > 0, table.likelihood, game.prior(seat))
    weights /= weights.sum(axis=1, keepdims=True)
    if (each := table.values) is not None:
        each = each._replace(values=weights @ each.values, best=weights @ each.best, tied=weights @ each.tied > 0.5)
    notes = [*table.notes, "Each row is the mean of its hands, weighted by how likely they are here."]
    return MoveTable(
        table.situation, table.moves, names, dict.fromkeys(range(len(names)), ""), weights @ table.probabilities,
        likelihood, table.statuses[weights.argmax(axis=1)], notes, each, row_kind="hands",
    )  # fmt: skip


def source_note(advisor: Advisor, situation: Situation, spot: Spot) -> str:
    """As in advice. Exact solutions, and those with locks, a start or ranges, have proofs of their own."""
    if spot.source == SOLVED and (solution := advisor.solution).exact_value is not None:
        return "Source: solved. This is an exact equilibrium."
    if spot.source == SOLVED and (assumed := describe_givens(solution)):
        return f"Source: solved{assumed}. In that game its exploitability is {solution.exploitability:.2g}."
    return describe_source(basis_of(advisor, situation, spot))


def _describe_share(solution: Solution, bids: tuple[Move, ...]) -> str:
    """How often play comes here: the product of the shares that the earlier tables give these bids.

    A spot's own `chance` is no guide: several bids may lead to one stored decision, and it counts them all.
    """
    share = 1.0
    for turn, bid in enumerate(bids):
        spot = solution_spot(solution, bids[:turn])  # Unlike `strategy`, this unpacks little of a compact file.
        if spot is None:
            return ""
        share *= dict(zip(spot.moves, spot.beliefs[spot.seat] @ spot.probabilities, strict=True)).get(bid, 0.0)
        if share < _RAREST_SHOWN:
            return " Solved play hardly ever makes these bids, so this is only its answer to someone who does."
    return f" Play comes here in {100 * share:.3g}% of rounds." if bids else ""
