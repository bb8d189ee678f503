"""A small game written out node by node in Gambit's EFG format, which OpenSpiel runs without calling into Python."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import count

import pyspiel

from dudo._game.game import Game, bidding_of
from dudo.openspiel._bridge import Bridge, bridge_for
from dudo.openspiel._node import CHANCE, TERMINAL, Node, root


@lru_cache(maxsize=1)
def compiled_bridge(game: Game) -> Bridge:
    """A bridge to a C++ game: OpenSpiel's own if it can express `game`, or else the whole tree listed."""
    if bridge_for(game).is_native:
        return bridge_for(game)
    moves, numbers = bidding_of(game).moves, count(1)
    information_sets: list[dict[object, int]] = [{} for _ in range(game.seats)]
    # OpenSpiel numbers actions as their names first appear, and takes each node's children to be in that order.
    order: dict[int, int] = {}

    def lines(node: Node) -> Iterator[str]:
        if (seat := node.player) == TERMINAL:
            yield f't "" {next(numbers)} "" {{ {" ".join(map(repr, node.returns))} }}'
            return
        if seat == CHANCE:
            actions = list(range(len(node.chances())))
            names = " ".join(f'"{hand}" {chance!r}' for hand, chance in enumerate(node.chances()))
            yield f'c "" {next(numbers)} "" {{ {names} }} 0'
        else:
            known = information_sets[seat]
            actions = sorted(node.legal_actions(), key=lambda action: order.setdefault(action, len(order)))
            names = " ".join(f'"{moves[action]}"' for action in actions)
            number = known.setdefault((node.hands[seat], node.actions), len(known) + 1)
            yield f'p "" {seat + 1} {number} "" {{ {names} }} 0'
        for action in actions:
            yield from lines(node.after(action))

    players = " ".join(f'"seat {seat}"' for seat in range(game.seats))
    text = "\n".join([f'EFG 2 R "dudo" {{ {players} }} ""', *lines(root(game)), ""])
    return Bridge(game, pyspiel.load_efg_game(text), [moves[action] for action in order])
