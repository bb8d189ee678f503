"""Run a match: roll the dice, ask each player in turn, count, and move on to the next round."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, move_id
from dudo._game.moves import ENDINGS, Move
from dudo._game.odds import count_dice
from dudo._game.position import Position, match_rules
from dudo._game.round import Round as NotedRound
from dudo._game.rules import Rules

Hand = tuple[int, ...]

# Given the round, their own hand, its bids so far and a generator of their own, a player returns a move or its text.
Player = Callable[[Game, Hand, tuple[Move, ...], np.random.Generator], str]

# With calza a match has no longest length, but only players who conspire come near this.
_MOST_ROUNDS = 10_000


@dataclass(frozen=True)
class Round:
    """A finished round. Hands are by seat: `before.chairs` says whose each is."""

    game: Game
    hands: tuple[Hand, ...]
    bids: tuple[Move, ...]
    ending: Move
    count: int  # of the dice that count for the last bid
    before: Position
    after: Position

    def noted(self, names: Sequence[str]) -> NotedRound:
        """The round as notes hold it, given each chair's name."""
        chairs, moves = self.before.chairs, (*self.bids, self.ending)
        players = tuple(names[chair] for chair in chairs)
        changes = tuple(self.after.dice[chair] - self.before.dice[chair] for chair in chairs)
        return NotedRound(self.game, players, moves, self.hands, count=self.count, changes=changes)


def rules_as_played(start: Game) -> Rules:
    """The rules that players are shown in the match that begins with `start`. They judge exact by its starting dice."""
    rules = match_rules(start)
    return replace(rules, starting_dice=max(start.dice)) if rules.calza else rules


class Referee:
    """One match, from the dice of `start`. Each player is shown only their own hand."""

    def __init__(self, start: Game, players: Sequence[Player], seed: np.random.SeedSequence) -> None:
        if start.palifico:
            raise DudoError("a match cannot start with a palifico round: they come when a player drops to one die")
        self._faces = start.faces
        self._rules = rules_as_played(start)
        self.players = list(players)
        # Separate streams, so that a player's use of chance neither reveals nor changes anyone's dice.
        self._dice, *self._chance = (np.random.default_rng(child) for child in seed.spawn(1 + start.seats))
        self.roll_offs = self._roll_off(start.seats)
        last = self.roll_offs[-1]
        self.position = Position(start.dice, opener=max(last, key=last.__getitem__))

    def rounds(self) -> Iterator[Round]:
        """Play on until one player is left."""
        for _ in range(_MOST_ROUNDS):
            if self.position.winner is not None:
                return
            yield self.play_round(self.roll())
        raise DudoError(f"a match was still going after {_MOST_ROUNDS:,} rounds")

    def roll(self) -> tuple[Hand, ...]:
        """The hands for the coming round, by seat."""
        return tuple(tuple(sorted(self._throw(self.position.dice[chair]))) for chair in self.position.chairs)

    def play_round(self, hands: tuple[Hand, ...], on_move: Callable[[int, Move], None] | None = None) -> Round:
        """Play the coming round with these hands. `on_move` hears each move, and the chair that made it."""
        before, rules = self.position, self._rules
        game, chairs = before.game(rules, self._faces), before.chairs
        bids: tuple[Move, ...] = ()
        state = 0
        while True:
            seat = len(bids) % game.seats
            chair = chairs[seat]
            number = move_id(game, state, self.players[chair](game, hands[seat], bids, self._chance[chair]))
            move = bidding_of(game).moves[number]
            if on_move is not None:
                on_move(chair, move)
            if not move.is_bid:
                break
            bids += (move,)
            state = bidding_of(game).next_state.item(state, number)

        count = count_dice(game, state, hands)
        self.position = before.after(rules, (seat - 1) % game.seats, ENDINGS.index(move), count - bids[-1].quantity)
        return Round(game, hands, bids, move, count, before, self.position)

    def _roll_off(self, players: int) -> list[dict[int, int]]:
        """Everyone rolls one die, and those who tie for the highest roll again. Each throw maps chairs to faces."""
        throws = []
        chairs = list(range(players))
        while len(chairs) > 1:
            throw = dict(zip(chairs, self._throw(len(chairs)), strict=True))
            throws.append(throw)
            chairs = [chair for chair in chairs if throw[chair] == max(throw.values())]
        return throws

    def _throw(self, dice: int) -> list[int]:
        return self._dice.integers(1, self._faces + 1, dice).tolist()
