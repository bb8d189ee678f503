"""Any kind of policy as a player of whole matches."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, hand_index, trace
from dudo._game.moves import Move
from dudo._opponents.baselines import Baseline
from dudo._opponents.checked import Bids, CheckedPolicy
from dudo._opponents.function import FunctionPolicy
from dudo._opponents.kinds import Policy, as_policy, game_of, is_function, is_match, name_of
from dudo._opponents.style import Style
from dudo._play.referee import Hand, Player, rules_as_played


def as_player(policy: Policy) -> Player:
    """A policy that fits every round (a function, a style or a baseline) as a player."""
    if not is_function(policy):
        return lambda game, hand, history, rng: _draw_from(as_policy(game, policy), hand, history, rng)
    function = FunctionPolicy(policy, f"the player {name_of(policy)}")

    def move(game: Game, hand: Hand, history: Bids, rng: np.random.Generator) -> Move:
        return _draw(game, function.chances(game, hand, history, trace(game, history)[1], rng), rng)

    return move


class Entrant:
    """A policy in the matches that start from one game.

    A strategy is made for one round, but a match goes through many. It plays those that it was made for, and a
    substitute plays the others.
    """

    def __init__(self, start: Game, policy: Policy, also: tuple[str, ...] = (), name: str | None = None) -> None:
        """An unknown name's error also lists the names `also`."""
        self.name = name or name_of(policy)
        self.moves = self.substituted = 0
        self._policy = policy
        self._player: Player | None = None
        self._rounds: dict[tuple[tuple[int, ...], bool], CheckedPolicy | None] = {}
        if is_function(policy):
            self._player = as_player(policy)
        elif isinstance(policy, str | Style | Baseline):
            general = policy.name if isinstance(policy, Baseline) else policy
            as_policy(start, general, also)  # checks the name
            self._player = as_player(general)
        else:
            game = game_of(policy) or start
            fits = game.seats <= start.seats and max(game.dice) <= max(start.dice)
            if not fits or game.faces != start.faces or game.rules not in (start.rules, rules_as_played(start)):
                raise DudoError(f"the player {self.name} was made for {game!r}, which no match from {start!r} comes to")
            if not is_match(policy):
                self._rounds[game.dice, game.palifico] = as_policy(game, policy)

    @property
    def may_need_substitute(self) -> bool:
        return self._player is None

    def with_substitute(self, substitute: Callable[..., str]) -> Player:
        """The player for one match."""

        def move(game: Game, hand: Hand, history: Bids, rng: np.random.Generator) -> str:
            policy = self._policy_for(game)
            self.moves += 1
            self.substituted += policy is None
            return substitute(game, hand, history, rng) if policy is None else _draw_from(policy, hand, history, rng)

        return self._player or move

    def _policy_for(self, game: Game) -> CheckedPolicy | None:
        key = game.dice, game.palifico
        if key not in self._rounds and is_match(self._policy):
            strategy = self._policy.strategy(game.dice, palifico=game.palifico)
            self._rounds[key] = as_policy(strategy.game, strategy)
        return self._rounds.get(key)


def _draw_from(policy: CheckedPolicy, hand: Hand, history: Bids, rng: np.random.Generator) -> Move:
    game, seat = policy.game, len(history) % policy.game.seats
    held = np.arange(len(game.hands(seat))) == hand_index(game, seat, hand)
    play = policy.play(history, trace(game, history)[1], held)
    shares = play.shares[:, held.argmax()].tolist()
    return _draw(game, {move: share for move, share in zip(play.moves, shares, strict=True) if share}, rng)


def _draw(game: Game, chances: dict[int, float], rng: np.random.Generator) -> Move:
    """A sure move leaves `rng` alone, which is the player's own to draw from."""
    moves, weights = list(chances), np.array(list(chances.values()))
    return bidding_of(game).moves[moves[0] if len(moves) == 1 else rng.choice(moves, p=weights / weights.sum())]
