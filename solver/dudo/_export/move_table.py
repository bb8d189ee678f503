"""One decision as a person reads it: hands in named groups, and where each row comes from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dudo._advice.advisor import Advisor, spot_of
from dudo._advice.choices import noise_of, ties
from dudo._game.game import Game, deal_of, wild_of
from dudo._game.moves import Move
from dudo._game.notation import History, describe_dice, describe_move
from dudo._game.odds import matching_dice
from dudo._game.situation import Situation
from dudo._play.labels import best_faces
from dudo._policy.solution import Solution, solution_spot
from dudo._policy.spot import Spot

SOLVED = "solved"
VISIBLE = 0.005  # Anything less would print as 0%.
# Averages keep a trace of every hand. One that comes this much less often than another does not come at all.
_ABSENT = 1e-5
_RAREST_SHOWN = 1e-4  # as a share of rounds

Groups = list[tuple[str, np.ndarray]]  # a name, and the numbers of its rows


class MoveValues(NamedTuple):
    """What the moves of a `MoveTable` are worth."""

    values: np.ndarray  # [row, move]: the expected payoff
    losses: np.ndarray  # [row, move]: against each hand's best move
    tied: np.ndarray  # [row, move]: whether the move is no mistake
    estimated: np.ndarray  # [move]: whether it is priced by looking one turn ahead, and not by a solve
    noise: float
    unit: str

    @property
    def best(self) -> np.ndarray:
        """`[row]`: the value of the best move."""
        return self.values[:, 0] + self.losses[:, 0]


@dataclass(frozen=True, eq=False)
class MoveTable:
    """Rows against moves. A row is a hand or, in a summary, all hands of one kind."""

    game: Game
    history: tuple[Move, ...]
    moves: tuple[Move, ...]
    names: Sequence[str]  # [row]
    groups: Groups
    probabilities: np.ndarray  # [row, move]
    likelihood: np.ndarray  # [row]: the chance of holding it, given the bids
    statuses: np.ndarray  # [row]: "solved" for the stored strategy's play, or the advisor's "re-solved" or "odds"
    notes: tuple[str, ...]  # where the rows come from
    fractions: np.ndarray | None = None  # [row, move]: `probabilities` as `Fraction`, true in the stored rows
    values: MoveValues | None = None  # With them the table has every move that was solved, played or not.
    row_kind: str = "hand"

    @property
    def seat(self) -> int:
        return len(self.history) % self.game.seats

    @property
    def stored(self) -> np.ndarray:
        return self.statuses == SOLVED

    @property
    def marked(self) -> np.ndarray:
        """`[row]`: the advisor's rows among stored ones. Where it made them all, a note says so and none is marked."""
        return ~self.stored & self.stored.any()

    @property
    def shares(self) -> np.ndarray:
        """`[move]`: how often each is made, over all the hands."""
        return self.likelihood @ self.probabilities

    def records(self) -> list[list[object]]:
        """A header and the rows, as CSV has them."""
        header: list[object] = ["seat", "history", self.row_kind, "status", "likelihood", *self.moves]
        rows = zip(self.names, self.statuses, self.likelihood, self.probabilities, strict=True)
        records = [[self.seat, " ".join(self.history), *figures, *shares] for *figures, shares in rows]
        if self.values is not None:
            header += [*(f"value {move}" for move in self.moves), "tied"]
            for record, values, tied in zip(records, self.values.values, self.values.tied, strict=True):
                record += [*values, " ".join(self.moves[move] for move in np.flatnonzero(tied))]
        return [header, *records]


def move_table(advisor: Advisor, history: History = (), with_values: bool = False) -> MoveTable:
    """The decision after any legal history: the stored strategy's rows where they are advice, else the advisor's."""
    game = advisor.game
    situation = Situation.after(game, history)
    spot, hands = spot_of(advisor, situation, cached=True), game.hands(situation.seat)
    probabilities, stored, fractions = spot.probabilities.copy(), np.zeros(len(hands), bool), None
    if spot.source == SOLVED and (unchanged := solution_spot(advisor.solution, situation.bids)):
        rows = np.zeros_like(probabilities)
        rows[:, [spot.moves.index(move) for move in unchanged.moves]] = unchanged.probabilities
        comes = spot.own_reach > _ABSENT * spot.own_reach.max()
        stored = comes & (np.abs(rows - probabilities).max(axis=1) < VISIBLE)
        probabilities[stored] = rows[stored]
        if advisor.solution.exact_value is not None:
            columns = [spot.moves.index(move) for move in advisor.solution.strategy.table(situation.bids).moves]
            fractions = np.zeros(rows.shape, object)
            fractions[:, columns] = advisor.solution.fractions(situation.bids)
    is_priced = np.array([move not in spot.estimated for move in spot.moves])
    kept = np.flatnonzero(probabilities.any(axis=0) | (is_priced & with_values))
    return MoveTable(
        game=game,
        history=situation.bids,
        moves=tuple(spot.moves[column] for column in kept),
        names=[" ".join(map(str, hand)) for hand in hands],
        groups=_groups(situation),
        probabilities=probabilities[:, kept],
        likelihood=spot.beliefs[situation.seat],
        statuses=np.where(stored, SOLVED, "re-solved" if spot.source == SOLVED else spot.source),
        notes=(_describe_source(advisor, situation, spot),),
        fractions=None if fractions is None else fractions[:, kept],
        values=_values(spot, kept, advisor.payoffs) if with_values else None,
    )


def _values(spot: Spot, columns: np.ndarray, payoffs: np.ndarray | None) -> MoveValues:
    is_chance = payoffs is not None and payoffs.min() >= 0
    return MoveValues(
        values=spot.values[:, columns],
        losses=(spot.values.max(axis=1, keepdims=True) - spot.values)[:, columns],
        tied=ties(spot)[:, columns],
        estimated=np.array([spot.moves[column] in spot.estimated for column in columns]),
        noise=noise_of(spot),
        unit="the chance of winning the match" if is_chance else "dice gained on the others",
    )


def summarise(table: MoveTable) -> MoveTable:
    """One row for each number of matching dice: those for the standing bid or, at the opening, for the best face.

    Hands that are mostly wild have rows of their own, because they can raise on any face.
    """
    game, kinds, many = table.game, table.groups, (table.game.dice[table.seat] + 1) // 2
    if not table.history:
        faces, counts = best_faces(game, table.seat)
        pairs = sorted(set(zip(faces.tolist(), counts.tolist(), strict=True)), key=lambda pair: (pair[0], -pair[1]))
        kinds = [
            (f"{describe_dice(n)} towards {face}s", np.flatnonzero((faces == face) & (counts == n)))
            for face, n in pairs
        ]
    note = "Each row is the mean of its hands, weighted by how likely they are here."
    if wild_of(game) and not (table.history and table.history[-1].face == wild_of(game)):
        is_wild = np.array([hand.count(wild_of(game)) >= many for hand in game.hands(table.seat)])
        wild_kinds = [(f"{name}, {many}+ wild", hands[is_wild[hands]]) for name, hands in kinds]
        kinds = [(name, hands[~is_wild[hands]]) for name, hands in kinds] + wild_kinds
        kinds = [(name, hands) for name, hands in kinds if len(hands)]
        note += f" Hands with {many} or more wild {wild_of(game)}s have their own rows, at the end."

    weights = np.zeros((len(kinds), len(table.names)))  # [kind, hand]
    for row, (_, hands) in zip(weights, kinds, strict=True):
        row[hands] = (table.likelihood if table.likelihood[hands].any() else deal_of(game, table.seat).prior)[hands]
        row /= row.sum()
    if (values := table.values) is not None:
        tied = weights @ values.tied > 0.5
        values = values._replace(values=weights @ values.values, losses=weights @ values.losses, tied=tied)
    return replace(
        table,
        names=[name for name, _ in kinds],
        groups=[("", np.arange(len(kinds)))],
        probabilities=weights @ table.probabilities,
        likelihood=np.array([table.likelihood[hands].sum() for _, hands in kinds]),
        statuses=table.statuses[weights.argmax(axis=1)],
        notes=(*table.notes, note),
        fractions=None,
        values=values,
        row_kind="hands",
    )


def _groups(situation: Situation) -> Groups:
    """Hands that tend to play alike, strongest first."""
    if situation.bids:
        counts, bid = matching_dice(situation.game, situation.seat, situation.state), describe_move(situation.bids[-1])
        return [(f"{describe_dice(n)} towards {bid}", np.flatnonzero(counts == n)) for n in np.unique(counts)[::-1]]
    faces, counts = best_faces(situation.game, situation.seat)
    most_first = np.argsort(-counts, kind="stable")
    return [(f"Best face {face}", most_first[faces[most_first] == face]) for face in np.unique(faces)]


def _describe_source(advisor: Advisor, situation: Situation, spot: Spot) -> str:
    if spot.source == "odds":
        return "Source: the advisor, from the odds alone. Nothing was solved."
    if spot.source == SOLVED:
        return describe_solution(advisor) + _describe_share(advisor.solution, situation.bids)
    proof = "No proof covers this table."
    if advisor.worst_case is not None:
        proof = f"Always following the advisor has exploitability at most {advisor.worst_case:.3g}."
    against = describe_opponents(advisor, spot.seat)
    return f"Source: re-solved by the advisor against {against}, because {spot.reason}. {proof}"


def _describe_share(solution: Solution, bids: tuple[Move, ...]) -> str:
    """How often play comes here: the product of the shares that the earlier tables give these bids.

    A spot's own `chance` is no guide: several bids may lead to one stored decision, and it counts them all.
    """
    share = 1.0
    for turn, bid in enumerate(bids):
        spot = solution_spot(solution, bids[:turn])  # unlike `strategy`, this unpacks little of a compact file
        if spot is None:
            return ""
        shares = dict(zip(spot.moves, spot.beliefs[spot.seat] @ spot.probabilities, strict=True))
        share *= shares.get(bid, 0.0)
        if share < _RAREST_SHOWN:
            return " Solved play hardly ever makes these bids, so this is only its answer to someone who does."
    return f" Play comes here in {100 * share:.3g}% of rounds." if bids else ""


def describe_solution(advisor: Advisor) -> str:
    """The source of play that follows the advisor's solved round."""
    solution = advisor.solution
    proof = f"exploitability {solution.exploitability:.2g}" if solution.exact_value is None else "an exact equilibrium"
    warning = " With three or more players such play can lose to people." if advisor.game.seats > 2 else ""
    if advisor.risk:
        warning = f" It leans towards the opponent, for an exploitability of at most {advisor.worst_case:.3g}."
    return f"Source: solved ({proof}).{warning}"


def describe_opponents(advisor: Advisor, seat: int) -> str:
    names = [name for other, name in enumerate(advisor.against) if other != seat]
    return ", ".join(names if len(set(names)) > 1 else names[:1])
