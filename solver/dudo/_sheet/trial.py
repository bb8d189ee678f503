"""Play many rounds at once, with a sheet in one seat and modelled people in the others.

`evaluate` cannot do this job. It follows whole histories, and people at a full table make far too many.
"""

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of, dice_changes_of, payoffs_of
from dudo._opponents.style import STYLES, person_at
from dudo._sheet.sheet import Sheet


def deal_hands(game: Game, rounds: int, rng: np.random.Generator) -> np.ndarray:
    """`[seat, round]`: the numbers of the hands."""
    return np.array([rng.choice(len(game.hands(seat)), rounds, p=game.prior(seat)) for seat in range(game.seats)])


class Trial:
    """Fixed deals and draws, so that two sheets differ only by how they play.

    Attributes:
        reader: `[round]`, the seat that follows the sheet. Each of the others has one of the built-in styles.
    """

    def __init__(self, game: Game, laps: int, seed: int) -> None:
        """A lap is one round with the reader in each seat."""
        rng, rounds = np.random.default_rng([seed, 0]), laps * game.seats
        self._game, self._seed, self._people = game, seed, [person_at(game, style) for style in STYLES.values()]
        self.reader = np.arange(rounds) % game.seats
        self._hands = deal_hands(game, rounds, rng)
        players = rng.integers(len(self._people), size=(game.seats, rounds))
        players[self.reader, np.arange(rounds)] = len(self._people)  # the sheet comes after the people
        # Seats with as many dice play alike, so a player is known by its style and the first such seat.
        self._players = players * game.seats + np.array([game.dice.index(dice) for dice in game.dice])[:, None]

    def play(self, sheet: Sheet) -> tuple[np.ndarray, np.ndarray]:
        """`[round]`: the reader's payoff; and `[round, seat]`: each seat's change in dice."""
        game, bidding = self._game, bidding_of(self._game)
        states, movers = np.zeros((2, len(self.reader)), np.int64)
        for state in range(len(bidding.standing)):  # A bid always leads to a later state, and a call stays in its own.
            rounds = np.flatnonzero(states == state)
            if len(rounds):
                moves = self._moves(sheet, state, rounds, movers[rounds])
                raised, bids = rounds[moves < bidding.bids], moves[moves < bidding.bids]
                states[raised], movers[raised] = bidding.next_state[state, bids], (movers[raised] + 1) % game.seats
        rows = bidding.count_row[states]
        count = sum(deal_of(game, seat).matches[rows, hands] for seat, hands in enumerate(self._hands))
        surplus = count - bidding.quantity[bidding.standing[states]]
        outcome = (movers - 1) % game.seats, 0, surplus + sum(game.dice)  # Nobody here ever says exact.
        return payoffs_of(game)[*outcome, self.reader], dice_changes_of(game)[outcome]

    def _moves(self, sheet: Sheet, state: int, rounds: np.ndarray, movers: np.ndarray) -> np.ndarray:
        """The move in each of `rounds`, which have all come to `state`."""
        players, hands = self._players[movers, rounds], self._hands[movers, rounds]
        draws = np.random.default_rng([self._seed, 1, state]).random(len(self.reader))[rounds]
        moves = np.empty(len(rounds), np.int64)
        for player in np.flatnonzero(np.bincount(players)).tolist():
            style, seat = divmod(player, self._game.seats)
            group = np.flatnonzero(players == player)
            if style == len(self._people):
                moves[group] = sheet.moves(seat, state)[hands[group]]
            else:
                choices, rows = self._people[style].rows(seat, state)
                passed = rows[:-1].take(hands[group], axis=1).cumsum(axis=0) <= draws[group]
                moves[group] = choices[passed.sum(axis=0)]
        return moves
