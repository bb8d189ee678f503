"""The people at a table as an automaton, from one spot on. Each of its layers holds the likely turns of one seat."""

from collections.abc import Sequence

import numpy as np

from dudo._game.game import Game, bidding_of
from dudo._game.situation import Situation
from dudo._opponents.habits import turns_in
from dudo._opponents.style import Person
from dudo._policy.automaton import Automaton, with_horizon
from dudo._policy.tree import NONE, padded

_MOST_NUMBERS = 2_000_000  # for one layer
_TURNS_AHEAD = 2  # at a full table. More costs time, and wins no more: the model limits the advice, not its depth.
_LEAST_CHANCE = 0.02  # A bid that no turn of a layer makes this often leads past the horizon.


def fits_one_automaton(game: Game) -> bool:
    """False where there are so many hands or states that only the likeliest decisions can be held."""
    return len(bidding_of(game).standing) * 2 * game.faces * _width(game) <= _MOST_NUMBERS


def people_automaton(situation: Situation, people: Sequence[Person], first: Sequence[int]) -> Automaton:
    """Each seat's play after the mover's, who also considers the move ids `first`. In a duel the mover has no model.

    A person has heard the real bids so far and the one that they face, but not those in between. So the bidding
    state is all that a layer must keep apart.
    """
    game, bidding, is_duel = situation.game, bidding_of(situation.game), situation.game.seats == 2
    layers, rows, weights = [np.array([situation.state])], [], [np.zeros((0, _width(game)), np.float32)]
    for depth in range(3 if is_duel else 1 + _TURNS_AHEAD):
        seat, states = (situation.seat + depth) % game.seats, layers[depth]
        rows.append(np.full((len(states), bidding.bids + 2), NONE, np.int32))
        is_followed = np.zeros(rows[-1].shape, np.bool_)
        if len(states) and not (is_duel and seat == situation.seat):
            turns, moves, chances = people[seat].play(turns_in(situation, seat, depth, states), np.float32)
            rows[-1][turns, moves] = sum(map(len, weights)) + np.arange(len(moves))
            weights.append(np.pad(chances, ((0, 0), (0, _width(game) - chances.shape[1]))))
            is_followed[turns, moves] = chances.mean(axis=1) > _LEAST_CHANCE
        is_followed[:, list(first)] |= depth == 0
        later = np.unique(bidding.next_state[states][is_followed[:, : bidding.bids]])
        layers.append(np.arange(situation.state + 1, len(bidding.standing)) if is_duel else later)

    # A duel's last two layers take turns until the round ends. A full table's last layer leads nowhere.
    node_at = np.full((len(rows) + 1, len(bidding.standing) + 1), NONE, np.int32)  # The last column is for NONE.
    for depth in range(len(rows)):
        node_at[depth, layers[depth]] = sum(map(len, layers[:depth])) + np.arange(len(layers[depth]))
    node_at[-1] = node_at[1] if is_duel else NONE
    following = [node_at[depth + 1, bidding.next_state[layers[depth]]] for depth in range(len(rows))]
    automaton = Automaton(np.vstack(following), np.vstack(rows), np.vstack(weights))
    return automaton if is_duel else with_horizon(game, automaton)


def _width(game: Game) -> int:
    return padded(len(game.hands(game.dice.index(max(game.dice)))))
