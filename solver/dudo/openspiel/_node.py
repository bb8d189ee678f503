"""A node of the game tree of a round or a match, in OpenSpiel's terms. It is never changed, so states can share it.

Chance deals each seat a whole hand in turn, and its actions are rows of `Game.hands`. The players' actions are the
move ids of the first round. A player keeps one number all match, which is the chair of `Position`.
"""

from __future__ import annotations

from typing import NamedTuple

import pyspiel

from dudo._game.game import Game, bidding_of, deal_of, move_id, payoffs_of
from dudo._game.odds import matching_dice
from dudo._game.position import Position, restores_dice, rules_as_played

CHANCE, TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
# OpenSpiel needs a longest game, which calza does not have. More rounds make a cut rarer, and the tensors longer.
_ROUNDS_A_DIE_WITH_CALZA = 3


class Node(NamedTuple):
    start: Game
    most_rounds: int  # 0 for a round on its own, which has its own payoffs
    game: Game  # the present round
    position: Position
    earlier: tuple[Node, ...] = ()  # the last node of each earlier round
    hands: tuple[int, ...] = ()  # by seat, as far as they are dealt
    actions: tuple[int, ...] = ()  # of the players, in this round
    states: tuple[int, ...] = (0,)  # the bidding state at the opening and after each bid
    returns: tuple[float, ...] = ()  # by player, at the end

    def __deepcopy__(self, memo: object) -> Node:
        return self  # OpenSpiel clones a state by deep copy.

    @property
    def player(self) -> int:
        if self.returns or len(self.hands) < self.game.seats:
            return TERMINAL if self.returns else CHANCE
        return self.position.chairs[len(self.actions) % self.game.seats]

    def chances(self) -> list[float]:
        """The chance of each hand of the next seat to be dealt."""
        return deal_of(self.game, len(self.hands)).prior.tolist()

    def legal_actions(self) -> list[int]:
        bidding, call = bidding_of(self.game), bidding_of(self.start).bids
        return [move if move < bidding.bids else move - bidding.bids + call for move in bidding.legal(self.states[-1])]

    def after(self, action: int) -> Node:
        if len(self.hands) < self.game.seats:
            return self._replace(hands=(*self.hands, action))
        bidding, state = bidding_of(self.game), self.states[-1]
        move = move_id(self.game, state, bidding_of(self.start).moves[action])
        if move >= bidding.bids:
            return self._replace(actions=(*self.actions, action)).settled(ending=move - bidding.bids)
        states = (*self.states, bidding.next_state.item(state, move))
        return self._replace(actions=(*self.actions, action), states=states)

    def settled(self, ending: int) -> Node:
        """The end of the game, or the start of the next round."""
        game, bidder = self.game, (len(self.actions) - 2) % self.game.seats
        count = sum(matching_dice(game, seat, self.states[-1]).item(hand) for seat, hand in enumerate(self.hands))
        surplus = count - bidding_of(game).moves[self.actions[-2]].quantity
        if not self.most_rounds:
            return self._replace(returns=tuple(payoffs_of(game)[bidder, ending, surplus + sum(game.dice)].tolist()))
        position = self.position.after(game.rules, bidder, ending, surplus)
        if position.winner is None and len(self.earlier) + 1 < self.most_rounds:
            earlier = (*self.earlier, self._replace(earlier=()))
            return Node(self.start, self.most_rounds, position.game(game.rules, game.faces), position, earlier)
        # The winner gets 1, and the others share -1. A match that is cut short goes by each player's share of the dice.
        players, left = self.start.seats, sum(position.dice)
        return self._replace(returns=tuple((players * dice / left - 1) / (players - 1) for dice in position.dice))


def root(start: Game, match: bool = False) -> Node:
    """The node before the first deal. Player 0 opens."""
    position = Position(start.dice, palifico=start.palifico)
    if not match:
        return Node(start, 0, start, position)
    most_rounds = (sum(start.dice) - 1) * (_ROUNDS_A_DIE_WITH_CALZA if restores_dice(start.rules, start.seats) else 1)
    return Node(start, most_rounds, position.game(rules_as_played(start), start.faces), position)
