"""Any round or match as the OpenSpiel game ``python_dudo``. Importing this module registers it.

Chance deals each seat a whole hand in turn, and its actions are rows of `Game.hands`. The players' actions are the
move ids of the first round. A player keeps one number all match, which is the chair of `Position`.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from dudo._errors import DudoError
from dudo._game.game import MOST_SEATS, Game, bidding_of, deal_of, move_id, payoffs_of
from dudo._game.odds import matching_dice
from dudo._game.position import Position, has_palifico, restores_dice, rules_as_played
from dudo._game.rules import CHOICES, Rules

NAME = "python_dudo"
CHANCE, TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
# OpenSpiel needs a longest game, which calza does not have. More rounds make a cut rarer, and the tensors longer.
_ROUNDS_A_DIE_WITH_CALZA = 3


class Node(NamedTuple):
    """A node of the game tree. It is never changed, so states can share it."""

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


class Observer:
    """An observation is the present round. An information state adds a match's earlier rounds, with all their hands.

    Attributes:
        dict: The parts of `tensor`. ``player`` is one-hot. ``hands`` is ``[round, player, face]``, in dice. ``dice``,
            ``opener`` and ``had_palifico`` are ``[round, player]``, and ``palifico`` is ``[round]``. ``moves`` is
            ``[round, pass, player, action]``, with 1 for each move made.
    """

    def __init__(self, root: Node, kind: Any) -> None:
        self._private = pyspiel.PrivateInfoType.SINGLE_PLAYER if kind is None else kind.private_info
        self._public = kind is None or kind.public_info
        self._recall = kind is not None and kind.perfect_recall
        start, rounds = root.start, max(root.most_rounds, 1) if self._recall else 1
        by_player, passes = (rounds, start.seats), 1 + max(_passes(replace(start, palifico=False)))
        shapes: dict[str, tuple[int, ...]] = {"player": (start.seats,), "hands": (*by_player, start.faces)}
        if self._public:
            shapes["moves"] = rounds, passes, start.seats, len(bidding_of(start).moves)
        if self._public and root.most_rounds:
            shapes |= {"dice": by_player, "opener": by_player, "had_palifico": by_player, "palifico": (rounds,)}
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = np.split(self.tensor, ends[:-1])
        self.dict = {name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=True)}

    def set_from(self, state: Any, player: int) -> None:
        self.tensor.fill(0)
        self.dict["player"][player] = 1
        for number, node in enumerate(self._rounds(state.node)):
            for holder, hand in self._hands_seen(node, player, is_over=node is not state.node).items():
                for face in hand:
                    self.dict["hands"][number, holder, face - 1] += 1
            position, chairs, passes = node.position, node.position.chairs, _passes(node.game)
            for turn, action in enumerate(node.actions if self._public else ()):
                in_pass = passes[node.states[turn + 1]] if turn + 1 < len(node.states) else 0
                self.dict["moves"][number, in_pass, chairs[turn % len(chairs)], action] = 1
            if "dice" in self.dict:
                self.dict["dice"][number], self.dict["palifico"][number] = position.dice, position.palifico
                self.dict["opener"][number, position.opener] = 1
                self.dict["had_palifico"][number, _had_palifico(node)] = 1

    def string_from(self, state: Any, player: int) -> str:
        return " | ".join(self._text(node, player, node is not state.node) for node in self._rounds(state.node))

    def _text(self, node: Node, player: int, is_over: bool) -> str:
        seen = self._hands_seen(node, player, is_over)
        hands = [",".join(map(str, seen.get(each, "?"))) for each in range(node.start.seats)]
        if is_over or self._private == pyspiel.PrivateInfoType.ALL_PLAYERS:
            text = f"{' '.join(hands)}:"
        else:
            text = "" if self._private == pyspiel.PrivateInfoType.NONE else f"seat {player} holds {hands[player]}:"
        if not self._public:
            return text
        if node.most_rounds:
            at, had = node.position, "".join(f", {chair} had palifico" for chair in _had_palifico(node))
            text = f"dice {'v'.join(map(str, at.dice))}, {at.opener} opens{' palifico' * at.palifico}{had}; {text}"
        return text + "".join(f" {bidding_of(node.start).moves[action]}" for action in node.actions)

    def _rounds(self, node: Node) -> tuple[Node, ...]:
        return (*node.earlier, node) if self._recall else (node,)

    def _hands_seen(self, node: Node, player: int, is_over: bool) -> dict[int, tuple[int, ...]]:
        sees_all = (is_over and self._public) or self._private == pyspiel.PrivateInfoType.ALL_PLAYERS
        sees_own = self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER
        dealt = {node.position.chairs[seat]: node.game.hands(seat)[row] for seat, row in enumerate(node.hands)}
        return {holder: hand for holder, hand in dealt.items() if sees_all or (sees_own and holder == player)}


def _had_palifico(node: Node) -> list[int]:
    return sorted(node.position.had_palifico) if has_palifico(node.game.rules, node.game.seats) else []


@lru_cache(maxsize=256)
def _passes(game: Game) -> list[int]:
    """By bidding state: which of the ways to come to its bid it is.

    Under most rules there is one, and the bids that were made tell their own order. Under `pacos` the bidding can
    pass the same bid again after a bid on the wild face, and the second pass has a plane of its own.
    """
    standings, ways = bidding_of(game).standings, defaultdict(set)
    for each in standings:
        ways[each.quantity, each.face].add(each.wild_to_beat)
    return [sorted(ways[each.quantity, each.face]).index(each.wild_to_beat) for each in standings]


def parameters_of(game: Game, match: bool = False) -> dict[str, Any]:
    """The OpenSpiel parameters that name `game`. A game string cannot hold commas, hence ``2v1``."""
    dice = "v".join(map(str, game.dice))
    return {"dice": dice, "faces": game.faces, "palifico_round": game.palifico, "match": match, **asdict(game.rules)}


def game_of_parameters(parameters: dict[str, Any]) -> Game:
    rules = Rules(**{name: parameters[name] for name in CHOICES})
    return Game(parameters["dice"], rules, parameters["faces"], parameters["palifico_round"])


_DEFAULTS = parameters_of(Game((1, 1)))
_GAME_TYPE = pyspiel.GameType(
    short_name=NAME,
    long_name="Liar's Dice (dudo-solver)",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MOST_SEATS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


class DudoGame(pyspiel.Game):
    """One round or a whole match, at any table and under any rules."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        params = _DEFAULTS | (params or {})
        game, match = game_of_parameters(params), params["match"]
        first = root(game, match)
        longest_round = len(bidding_of(replace(game, palifico=False) if match else game).standing)  # no state recurs
        info = pyspiel.GameInfo(
            num_distinct_actions=len(bidding_of(game).moves),
            max_chance_outcomes=max(len(game.hands(seat)) for seat in range(game.seats)),
            num_players=game.seats,
            min_utility=-1 / (game.seats - 1) if match else float(payoffs_of(game).min()),
            max_utility=1.0 if match else float(payoffs_of(game).max()),
            utility_sum=0.0,
            max_game_length=longest_round * max(first.most_rounds, 1),
        )
        super().__init__(_GAME_TYPE, info, params)
        self.root = first

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickling restores the C++ half of a game, and leaves out the Python half.
        return DudoGame, (self.get_parameters(),)

    def new_initial_state(self) -> DudoState:
        return DudoState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.root.start.seats * max(self.root.most_rounds, 1)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer:
        if params:
            raise DudoError(f"{NAME} takes no observation parameters, but got {params}")
        return Observer(self.root, iig_obs_type)


class DudoState(pyspiel.State):
    """OpenSpiel's view of a `Node`."""

    def __init__(self, spiel_game: DudoGame) -> None:
        super().__init__(spiel_game)
        self.node = spiel_game.root

    def current_player(self) -> int:
        return self.node.player

    def is_terminal(self) -> bool:
        return self.node.player == TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(enumerate(self.node.chances()))

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.legal_actions()

    def _apply_action(self, action: int) -> None:
        self.node = self.node.after(int(action))

    def _action_to_string(self, player: int, action: int) -> str:
        return f"deal hand {action}" if player < 0 else str(bidding_of(self.node.start).moves[action])

    def returns(self) -> list[float]:
        return list(self.node.returns) or [0.0] * self.node.start.seats

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> DudoState:
        """A state that `player` cannot tell from this one: the others' present hands are dealt again."""
        node, history = self.node, self.history()
        first_hand = len(history) - len(node.actions) - len(node.hands)
        for seat in range(len(node.hands)):
            if node.position.chairs[seat] != player:
                below = np.cumsum(node.game.prior(seat))[:-1]
                history[first_hand + seat] = int(np.searchsorted(below, sampler(), side="right"))
        state: DudoState = self.get_game().new_initial_state()
        for action in history:
            state.apply_action(action)
        return state

    def __str__(self) -> str:
        def describe(node: Node) -> str:
            hands = [",".join(map(str, node.game.hands(seat)[row])) for seat, row in enumerate(node.hands)]
            moves = (bidding_of(node.start).moves[action] for action in node.actions)
            return " ".join([*hands, *"?" * (node.game.seats - len(hands)), *moves])

        return " | ".join(map(describe, (*self.node.earlier, self.node)))


pyspiel.register_game(_GAME_TYPE, DudoGame)
