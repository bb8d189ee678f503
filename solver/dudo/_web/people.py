"""Rounds among modelled people: the spots that Practise deals, and those that the offline page should hold."""

import heapq
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of, hand_index, wild_of
from dudo._game.moves import Move
from dudo._game.odds import Floats, chance_true
from dudo._game.referee import Referee
from dudo._game.situation import Situation
from dudo._opponents.style import STYLES, person_at
from dudo._policy.strategy import Strategy

KINDS = {
    "opening": "Opening",
    "raise": "Raising a safe bid",
    "close": "Call or raise",
    "high": "Facing a high bid",
    "wild": "After a bid on the wild face",
}
_SAFE, _HIGH = 0.7, 0.3  # the standing bid's chance, from the mover's own dice, that parts those kinds
_ROUNDS_SEARCHED = 40  # for a kind of spot: more finds rarer kinds, after a longer wait

LEAST_CHANCE = 1e-4  # that a round comes to a spot, for it to be worth solving
_STORED = 0.1  # the chance that a seat plays the stored strategy: more favours solved lines over people's
_STRAY = 0.005  # the share of turns at which someone makes any legal bid: more favours odd bids over long rounds
_STATES_KEPT = 32  # whose habits are not worked out again, at a few megabytes each


def sample_round(game: Game, rng: np.random.Generator) -> Iterator[tuple[Situation, int]]:
    """Each turn of one round, with the row of the mover's hand. A named style is drawn for every seat."""
    styles, referee = list(STYLES.values()), Referee(game, seed=rng, opener="A")
    people = [person_at(game, styles[style]) for style in rng.integers(len(styles), size=game.seats)]
    while not referee.rounds:
        turn = Situation.after(game, referee.history)
        yield turn, (hand := hand_index(game, turn.seat, referee.hands[referee.turn]))
        moves, rows = people[turn.seat].rows(turn.seat, turn.state)
        referee.move(bidding_of(game).moves[rng.choice(moves, p=rows[:, hand])])


def deal_spot(game: Game, kind: str, seed: int) -> dict[str, Any]:
    """A turn of one of `KINDS`, or of another if people hardly meet that kind at this table."""
    rng = np.random.default_rng(seed)
    for _ in range(_ROUNDS_SEARCHED):
        spots = [
            {"bids": turn.bids, "hand": game.hands(turn.seat)[hand], "kind": _kind_of(turn, hand)}
            for turn, hand in sample_round(game, rng)
            if not turn.bids or len(game.legal_moves(turn.bids)) > 1
        ]
        if wanted := [spot for spot in spots if spot["kind"] == kind]:
            return wanted[rng.integers(len(wanted))]
    return spots[rng.integers(len(spots))]


def _kind_of(turn: Situation, hand: int) -> str:
    if not turn.bids:
        return "opening"
    if turn.bids[-1].face == wild_of(turn.game):
        return "wild"
    chance = chance_true(turn.game, turn.seat, turn.state)[hand]
    return "raise" if chance >= _SAFE else "close" if chance > _HIGH else "high"


def likeliest_histories(strategy: Strategy) -> Iterator[tuple[Move, ...]]:
    """The histories that rounds reach at least `LEAST_CHANCE` of the time, likeliest first.

    Each seat keeps one of the named styles all round, or else plays `strategy`.
    """
    game, bidding = strategy.game, bidding_of(strategy.game)
    shares = np.append(np.full(len(STYLES), (1 - _STORED) / len(STYLES)), _STORED)
    people = [person_at(game, style) for style in STYLES.values()]

    @lru_cache(maxsize=_STATES_KEPT)
    def habits(seat: int, state: int) -> np.ndarray:
        """`[move id, style, hand]`: how often each style makes each move."""
        play = np.zeros((len(bidding.moves), len(people), len(game.hands(seat))), np.float32)
        for style, person in enumerate(people):
            moves, rows = person.rows(seat, state)
            play[moves, style] = rows
        return play

    # For each seat, [kind of player, hand]: the chance of being that player with that hand, and of bidding so.
    start = [np.outer(shares, deal_of(game, seat).prior) for seat in range(game.seats)]
    queue: list[tuple[float, tuple[Move, ...], int, list[Floats]]] = [(-1.0, (), 0, start)]
    while queue:
        priority, history, state, reach = heapq.heappop(queue)
        yield history
        seat, table = len(history) % game.seats, strategy.table(history)
        legal = np.flatnonzero(bidding.next_state[state] >= 0)
        stored = np.zeros((len(bidding.moves), 1, len(table.hands)), np.float32)
        stored[[bidding.ids[move] for move in table.moves], 0] = table.probabilities.T
        play = np.concatenate([habits(seat, state)[legal], stored[legal]], axis=1)
        onward = reach[seat] * ((1 - _STRAY) * play + _STRAY / max(len(legal), 1))
        chances = -priority * onward.sum(axis=(1, 2)) / reach[seat].sum()
        for place in np.flatnonzero(chances >= LEAST_CHANCE):
            bid, reaches = legal[place], [*reach[:seat], onward[place].copy(), *reach[seat + 1 :]]
            later = bidding.next_state.item(state, bid)
            heapq.heappush(queue, (-chances[place], (*history, bidding.moves[bid]), later, reaches))
