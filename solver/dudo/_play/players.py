"""Any kind of policy or agent as a player at a `Referee`'s table."""

import inspect
import warnings
from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, hand_index, trace
from dudo._game.moves import Move
from dudo._game.position import rules_as_played
from dudo._game.referee import Referee
from dudo._game.round import Round
from dudo._opponents.baselines import Baseline
from dudo._opponents.checked import Bids, CheckedPolicy, FunctionPolicy, describe_failure
from dudo._opponents.kinds import as_policy, game_of, is_function, is_match, is_told_game, name_of
from dudo._opponents.style import Style

SOLVER = "solver"


class Player:
    """A bot in the matches that start from one game. It is shown only its own hand until a round is over.

    Attributes:
        plays_every_round: False for a strategy, which plays only the rounds that it was made for.
    """

    def __init__(self, start: Game, bot: Any, name: str | None = None) -> None:
        self.name = name or name_of(bot)
        self.bot: Any = bot.name if isinstance(bot, Baseline) else bot
        self._policies: dict[tuple[tuple[int, ...], bool], CheckedPolicy] = {}  # by dice and palifico
        self._names: tuple[str, ...] = ()
        self._function = None
        if is_function(bot) or (callable(getattr(bot, "move", None)) and not hasattr(bot, "table")):
            self._function = FunctionPolicy(bot if is_function(bot) else self._ask_agent, f"the player {self.name}")
        self._observes = callable(getattr(bot, "observe", None)) and _takes_a_round(bot.observe, self.name)
        self.plays_every_round = bool(self._function) or isinstance(self.bot, str | Style) or is_told_game(bot)
        if isinstance(self.bot, str):
            as_policy(start, self.bot, also=(SOLVER,))  # checks the name
        elif not self.plays_every_round:
            game = game_of(bot) or start
            fits = game.seats <= start.seats and max(game.dice) <= max(start.dice)
            if not fits or game.faces != start.faces or game.rules not in (start.rules, rules_as_played(start)):
                raise DudoError(f"the player {self.name} was made for {game!r}, which no match from {start!r} comes to")
            if not is_match(bot):
                self._policies[game.dice, game.palifico] = as_policy(game, bot)

    def move(self, referee: Referee, rng: np.random.Generator) -> Move | None:
        """Its move as the player whose turn it is, or None in a round that its strategy was not made for."""
        game, hand, history, self._names = referee.game, referee.hands[referee.turn], referee.history, referee.names
        state, seat = trace(game, history)[1], len(history) % game.seats
        if self._function:
            chances = self._function.chances(game, hand, history, state, rng)
        elif policy := self._policy_for(game):
            row = hand_index(game, seat, hand)
            play = policy.play(history, state, np.arange(len(game.hands(seat))) == row)
            chances = {move: share for move, share in zip(play.moves, play.shares[:, row], strict=True) if share}
        else:
            return None
        moves, weights = list(chances), np.array(list(chances.values()))
        # A sure move leaves `rng` alone, which is the bot's own to draw from.
        return bidding_of(game).moves[moves[0] if len(moves) == 1 else rng.choice(moves, p=weights / weights.sum())]

    def observe(self, played: Round) -> None:
        """Show it a finished round, if it has an `observe` method."""
        try:
            if self._observes:
                self.bot.observe(played.game, played.history, played.hands, played.names)
        except Exception as error:
            raise DudoError(f"the player {self.name} failed in observe, with {describe_failure(error)}") from error

    def _ask_agent(self, game: Game, hand: tuple[int, ...], history: Bids, rng: np.random.Generator) -> Any:
        options = {"rng": rng} if "rng" in inspect.signature(self.bot.move).parameters else {}
        return self.bot.move(game, hand, history, self._names, **options)

    def _policy_for(self, game: Game) -> CheckedPolicy | None:
        if self.plays_every_round:
            return as_policy(game, self.bot)
        key = game.dice, game.palifico
        if key not in self._policies and is_match(self.bot):
            strategy = self.bot.strategy(game.dice, palifico=game.palifico)
            self._policies[key] = as_policy(strategy.game, strategy)
        return self._policies.get(key)


def _takes_a_round(observe: Any, name: str) -> bool:
    """A bot may have a method of this name for a purpose of its own."""
    try:
        inspect.signature(observe).bind(*range(4))
    except TypeError:
        warnings.warn(f"{name} is shown no rounds: its observe must take (game, history, hands, names)", stacklevel=2)
        return False
    return True
