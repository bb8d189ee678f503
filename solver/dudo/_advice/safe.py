"""Safe re-solving for two players. The manual's page on design and proofs gives the argument.

A seat's present strategy is a sum of parts, each a policy tree with the weights of the hands that follow it. At each
of its turns a new part may take over a share of those weights, as far as no opposing hand then exceeds its cap:
the bound on its counterfactual value.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dudo._advice.choices import cleaned, natural_moves, with_moves
from dudo._advice.modelled import solve_spot
from dudo._advice.opponents import Opponents
from dudo._advice.sources import remembered, solution_key
from dudo._advice.stored import settled_spot, stored_spot
from dudo._game.game import bidding_of, deal_of
from dudo._game.moves import Move
from dudo._game.odds import Floats
from dudo._game.situation import Situation
from dudo._policy.solution import Solution, payoffs_of
from dudo._policy.spot import Spot
from dudo._policy.strategy import trees_of
from dudo._policy.tree import NONE, PolicyTree
from dudo._solve.subgame import Subgame

# What following the advice may cost beyond the stored figure and the risk, in a lone round's payoffs: for the bounds,
# and for giving rare hands their best move.
_CAP_TOLERANCE, _CLEANING_TOLERANCE = 1.5e-3, 4e-4
_LEAST_SHARE = 0.3  # that a re-solve must take over, to be worth giving up trained play and its values
_MARGIN = 0.004  # by which a re-solve aims below the bounds, since a short one overshoots
_UNSEEN = 1e-3, 1e-7  # of a person's range in the solved one, as a share and as a weight, so that every hand is solved
_MOST_BIDS_FOR_A_FIRST_TURN = 24  # in a larger round, a short solve of nearly all of it cannot meet the bounds
_RISKING = "you accept some risk"


def worst_case(stored: Solution, risk: float) -> float:
    """A ceiling on the exploitability of following a `SafeDuel`."""
    scale = Subgame(stored.game, payoffs_of(stored)).payoff_scale
    return stored.exploitability + risk + (_CAP_TOLERANCE + _CLEANING_TOLERANCE) * scale


class _Part(NamedTuple):
    source: PolicyTree | Solution  # a solution's tree is unpacked only if a re-solve needs it
    node: int  # NONE where it calls
    reach: Floats  # [hand], the chance of being dealt the hand and coming here by this part


class _Turn(NamedTuple):
    """The seat's strategy once it has decided what to do at one of its turns."""

    spot: Spot
    parts: list[_Part] | None = None  # None until a re-solve has changed it


class SafeDuel:
    """Follows `followed`, which is `stored` or a counter-strategy to the opponent. If that costs more than the risk,
    a seat follows it only with the chance risk / cost, and `stored` otherwise.

    `key` stands for all the arguments, so that what has been worked out can be found again.
    """

    def __init__(
        self, stored: Solution, followed: Solution, opponents: Opponents, risk: float, work: float, key: str
    ) -> None:
        self._stored, self._followed, self._opponents, self._work, self._key = stored, followed, opponents, work, key
        self._game, self._round = stored.game, Subgame(stored.game, payoffs_of(stored))
        self._scale, self._error, self._risk = self._round.payoff_scale, stored.exploitability, risk
        used = (np.add(followed.values, followed.gains) - np.add(stored.values, stored.gains))[::-1]  # by seat
        self._chance_followed = [risk / each if each > risk else 1.0 for each in used]
        self._risk_left = (risk - used).clip(0, np.ptp(self._round.payoff_table))

    def is_stored(self, situation: Situation) -> bool:
        """Whether all of the mover's turns so far follow the stored play, so that nothing has to be solved."""
        earlier = (Situation.after(self._game, situation.bids[:turn]) for turn in range(len(situation.bids), -1, -2))
        return self._chance_followed[situation.seat] == 1 and all(
            isinstance(self._stored_spot(each), Spot) for each in earlier
        )

    def spot(self, situation: Situation) -> Spot:
        """Play for every hand. Few enough of them leave the checked strategy that the worst case still holds."""
        payoffs, turn = self._round.payoffs, len(situation.bids) // 2
        spot = with_moves(situation, self._turn(situation.bids).spot, natural_moves(situation), payoffs)
        # A hand that leaves loses at most the range of the payoffs, and the shares of all turns add up to less than 1.
        allowed = _CLEANING_TOLERANCE * self._scale / np.ptp(self._round.payoff_table[..., situation.seat])
        return cleaned(situation, spot, payoffs, share=allowed * 0.4 * 0.6**turn)

    def prepare(self) -> None:
        """Do now what would hold up the first re-solve: unpack the round, and find the bounds at its start."""
        for seat in range(2):
            self._present_values(seat, ())

    def _turn(self, bids: tuple[Move, ...]) -> _Turn:
        return remembered((self._key, "turn", bids), lambda: self._decide(Situation.after(self._game, bids)))

    def _is_unchanged(self, seat: int, bids: tuple[Move, ...]) -> bool:
        """Whether the seat has followed the stored play at all of its turns before a history."""
        last_turn = len(bids) - 1 - (len(bids) - 1 - seat) % 2
        return last_turn < 0 or self._turn(bids[:last_turn]).parts is None

    def _own_reach(self, seat: int, bids: tuple[Move, ...]) -> Floats:
        """`[hand]`: the chance of making its bids so far, for the seat to move."""
        if len(bids) < 2:
            return np.ones(len(self._game.hands(seat)))
        before = self._turn(bids[:-2]).spot
        return before.own_reach * before.probabilities[:, [move == bids[-2] for move in before.moves]].sum(axis=1)

    def _decide(self, situation: Situation) -> _Turn:
        bids, seat = situation.bids, situation.seat
        own_reach, unchanged = self._own_reach(seat, bids), self._is_unchanged(seat, bids)
        found = self._stored_spot(situation)
        if isinstance(found, Spot) and unchanged:
            return self._keep(situation, replace(found, own_reach=own_reach))

        parts, reach = self._parts(seat, bids), own_reach * deal_of(self._game, seat).prior
        spot, new, share = self._re_solve(situation, reach)
        if share < _LEAST_SHARE and unchanged and (trained := settled_spot(self._followed, situation, self._error)):
            return self._keep(situation, replace(trained, own_reach=own_reach))
        kept = [part._replace(reach=part.reach * (1 - share)) for part in parts if share < 1]
        reason = "your previous turn was too" if isinstance(found, Spot) else found
        spot = replace(spot, own_reach=own_reach, reason=reason, kept=1 - share)
        if kept:
            spot = self._mixed(situation, spot, reach * share, self._play(seat, kept))
        return _Turn(spot, [*kept, new._replace(reach=reach * share)])

    def _keep(self, situation: Situation, spot: Spot) -> _Turn:
        """A turn that changes nothing, given the followed round's spot."""
        seat = situation.seat
        if self._chance_followed[seat] < 1:
            plays = self._play(seat, self._parts(seat, situation.bids))
            spot = self._mixed(situation, spot, np.zeros_like(spot.own_reach), plays)
            spot = replace(spot, source="re-solved", reason=_RISKING, kept=1 - self._chance_followed[seat])
        return _Turn(spot)

    def _re_solve(self, situation: Situation, reach: Floats) -> tuple[Spot, _Part, float]:
        """New play for the hands `reach`, and the largest share of them that can take it within the bounds."""
        bids, seat, mass = situation.bids, situation.seat, reach.sum()
        unseen = (_UNSEEN[0] * mass + _UNSEEN[1]) * self._opponents.ranges(situation)[seat]
        value_bounds = self._value_bounds(seat, bids) if mass and len(self._game.legal_moves(bids)) > 1 else None
        aim = None if value_bounds is None else value_bounds / (mass + unseen.sum()) - _MARGIN * self._scale
        played = [move for move, part in self._play(seat, self._parts(seat, bids)).items() if part.sum() > 0.01 * mass]
        own_range = (reach + unseen) / (reach + unseen).sum()
        spot, policy = solve_spot(situation, self._opponents, self._round.payoffs, self._work, own_range, aim, played)
        new = _Part(policy, 0, reach)
        if value_bounds is None:
            return spot, new, 1.0
        before, after = self._present_values(seat, bids), self._values([new], seat, bids)
        room, need = self._pooled(value_bounds - before, bids).clip(0), self._pooled(after - before, bids)
        return spot, new, float((room[need > room] / need[need > room]).min(initial=1.0))

    def _mixed(self, situation: Situation, spot: Spot, reach: Floats, kept: Mapping[int, Floats]) -> Spot:
        """The spot's play by the hands `reach`, together with the play that is `kept`."""
        names = bidding_of(self._game).moves
        spot = with_moves(situation, spot, [names[move] for move in kept], self._round.payoffs)
        weights = spot.probabilities * reach[:, None]
        for move, part in kept.items():
            weights[:, spot.moves.index(names[move])] += part
        comes = weights.sum(axis=1, keepdims=True)
        return replace(spot, probabilities=np.divide(weights, comes, out=spot.probabilities.copy(), where=comes > 0))

    def _stored_spot(self, situation: Situation) -> Spot | str:
        found, seat = stored_spot(self._followed, situation, self._error), situation.seat
        if self._opponents.are_perfect(seat) or self._risk_left[seat] < 0.99 * self._risk:
            return found
        if self._risk:
            return _RISKING
        too_large = len(situation.bids) < 2 and bidding_of(self._game).bids > _MOST_BIDS_FOR_A_FIRST_TURN
        return "you have said who you play against" if self._opponents.are_described(seat) and not too_large else found

    def _policy(self, seat: int, part: _Part) -> PolicyTree:
        return trees_of(part.source.strategy)[seat] if isinstance(part.source, Solution) else part.source

    def _parts(self, seat: int, bids: tuple[Move, ...]) -> list[_Part]:
        """The seat's strategy as it comes to a history, before any change there."""
        if not bids:
            prior, chance = deal_of(self._game, seat).prior, self._chance_followed[seat]
            parts = [_Part(self._followed, 0, prior * chance), _Part(self._stored, 0, prior * (1 - chance))]
            return parts if chance < 1 else parts[:1]
        own_turn, bid = len(bids) % 2 != seat, bidding_of(self._game).ids[bids[-1]]
        onward = []
        for part in (own_turn and self._turn(bids[:-1]).parts) or self._parts(seat, bids[:-1]):
            policy, node, reach = self._policy(seat, part), part.node, part.reach
            edge = policy.edge(node, bid)
            if own_turn:
                reach = reach * (0 if edge == NONE else policy.shares(node, len(reach))[edge - policy.first[node]])
            if reach.any():
                onward.append(_Part(part.source, NONE if edge == NONE else int(policy.child[edge]), reach))
        return onward

    def _play(self, seat: int, parts: Sequence[_Part]) -> dict[int, Floats]:
        """For each move id, `[hand]`: the weight that makes it."""
        weights: dict[int, Floats] = {}
        for part in parts:
            policy, node, reach = self._policy(seat, part), part.node, part.reach
            moves = [bidding_of(self._game).bids] if node == NONE else policy.moves_at(node)
            for move, share in zip(moves, [1.0] if node == NONE else policy.shares(node, len(reach)), strict=True):
                weights[move] = weights.get(move, 0.0) + reach * share
        return weights

    def _value_bounds(self, seat: int, bids: tuple[Move, ...]) -> Floats:
        """`[hand]`: the counterfactual value that the opponent may get from a history on."""
        if bids and len(bids) % 2 == seat:
            return self._value_bounds(
                seat, bids[:-1]
            )  # The opponent makes only one bid, so each may use the whole cap.
        return self._present_values(seat, bids) + self._slack(seat, bids)

    def _slack(self, seat: int, bids: tuple[Move, ...]) -> Floats | float:
        """The part of the room that was left at the seat's last turn which goes to the bid that it made."""
        if not bids:
            return self._risk_left[seat] + _CAP_TOLERANCE * self._scale
        earlier, bidding = bids[:-1], bidding_of(self._game)
        changed = self._turn(earlier).parts
        if changed:
            values = remembered((self._key, "changed", earlier), lambda: self._values(changed, seat, earlier))
        else:
            values = self._present_values(seat, earlier)
        room, play = self._value_bounds(seat, earlier) - values, self._play(seat, changed or self._parts(seat, earlier))
        # Play after a common bid is stored and needs little room, so rare bids get more than their share.
        claims = {move: np.sqrt(part.sum()) for move, part in play.items() if move < bidding.bids}
        return self._pooled(room, earlier).clip(0) * claims[bidding.ids[bids[-1]]] / sum(claims.values())

    def _pooled(self, values: Floats, bids: tuple[Move, ...]) -> Floats:
        """Before the opponent has had a choice, only the mean over its hands counts."""
        return values if bids else np.full_like(values, deal_of(self._game, 1).prior @ values)

    def _present_values(self, seat: int, bids: tuple[Move, ...]) -> Floats:
        """`_values` before any change at a history. Those of the stored play serve every opponent and effort."""
        key = solution_key(self._stored) if not self._risk and self._is_unchanged(seat, bids) else self._key
        return remembered((key, "values", seat, bids), lambda: self._values(self._parts(seat, bids), seat, bids))

    def _values(self, parts: Sequence[_Part], seat: int, bids: tuple[Move, ...]) -> Floats:
        """`[hand]`: exact best responses to each part, added up. No response to the whole gets more."""
        from dudo._exploit.resolve import best_response_values

        situation = Situation.after(self._game, bids)
        turn = situation.state, situation.seat
        values = (best_response_values(self._round, self._policy(seat, part), *part[1:], seat, turn) for part in parts)
        return np.sum(list(values), axis=0)
