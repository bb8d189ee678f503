"""A duel's payoffs as whole numbers, which both the linear programs and the proof use."""

from functools import reduce

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of, payoffs_of


class WholePayoffs:
    """One seat's payoffs, each times the number of rolls that give its own hand.

    Attributes:
        rolls, other_rolls: `[hand]`, how many ordered rolls give each hand of the seat, and of its opponent.
        deals: The number of ordered rolls of all the dice.
    """

    def __init__(self, game: Game, seat: int) -> None:
        self.game, self.seat, self.bidding = game, seat, bidding_of(game)
        self.rolls, self.other_rolls = (
            np.rint(deal_of(game, each).prior * game.faces ** game.dice[each]).astype(np.int64)
            for each in (seat, 1 - seat)
        )
        self.deals: int = game.faces ** sum(game.dice)
        self._replies: dict[int, tuple[list[int], np.ndarray]] = {}

    def state_after(self, bids: tuple[int, ...]) -> int:
        return reduce(self.bidding.next_state.item, bids, 0)

    def ending(self, state: int, move: int, speaker: int) -> np.ndarray:
        """`[opposing hand, own hand]`: the payoff when `speaker` ends the round with a call or an exact."""
        game, bidding = self.game, self.bidding
        own, other = (deal_of(game, each).matches[bidding.count_row[state]] for each in (self.seat, 1 - self.seat))
        surplus = other[:, None] + own - bidding.quantity[bidding.standing[state]]
        payoffs = payoffs_of(game)[1 - speaker, move - bidding.bids, surplus + sum(game.dice), self.seat]
        return payoffs.astype(np.int64) * self.rolls

    def replies(self, state: int) -> tuple[list[int], np.ndarray]:
        """The opponent's legal moves, and `[move, opposing hand, own hand]`: the payoff if the seat calls every bid."""
        if state not in self._replies:
            moves, call = self.bidding.legal(state), self.bidding.bids
            payoffs = [
                self.ending(self.bidding.next_state[state, move], call, self.seat)
                if move < call
                else self.ending(state, move, 1 - self.seat)
                for move in moves
            ]
            self._replies[state] = moves, np.array(payoffs)
        return self._replies[state]
