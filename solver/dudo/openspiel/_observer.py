"""What a player of ``python_dudo`` knows, as text and as a tensor."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyspiel

from dudo._game.game import Game, bidding_of
from dudo._game.position import has_palifico
from dudo.openspiel._node import Node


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
