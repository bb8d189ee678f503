"""A small game written out state by state in Gambit's EFG format, which OpenSpiel runs in C++.

It is the tree of the registered Python game, without a call into Python at every state.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import pyspiel

from dudo._game.game import Game, bidding_of, deal_of
from dudo.openspiel._bridge import Bridge, NativeBridge, WholeHandBridge, bridge_for
from dudo.openspiel._python_game import showdown_payoffs


@lru_cache(maxsize=1)
def compiled_bridge(game: Game) -> Bridge:
    """A bridge to a C++ game: the native one if it can express `game`, or else the whole tree listed."""
    bridge = bridge_for(game)
    if isinstance(bridge, NativeBridge):
        return bridge
    listing = _Listing(game)
    players = " ".join(f'"seat {seat}"' for seat in range(game.seats))
    text = "\n".join([f'EFG 2 R "dudo" {{ {players} }} ""', *listing.deal(()), ""])
    return WholeHandBridge(
        game, pyspiel.load_efg_game(text), [bidding_of(game).moves[move] for move in listing.actions]
    )


class _Listing:
    """Writes the nodes depth first.

    OpenSpiel numbers actions as their names first appear, and takes each node's children to be in that order.
    """

    def __init__(self, game: Game) -> None:
        self.actions: dict[int, int] = {}  # by move id
        self._game = game
        self._decisions: list[dict[tuple[int, tuple[int, ...]], int]] = [{} for _ in range(game.seats)]
        self._numbered = 0

    def deal(self, hands: tuple[int, ...]) -> Iterator[str]:
        if len(hands) == self._game.seats:
            yield from self._turn(hands, (), 0)
            return
        prior = deal_of(self._game, len(hands)).prior.tolist()
        outcomes = " ".join(f'"{hand}" {chance!r}' for hand, chance in enumerate(prior))
        yield f'c "" {self._next_number()} "" {{ {outcomes} }} 0'
        for hand in range(len(prior)):
            yield from self.deal((*hands, hand))

    def _turn(self, hands: tuple[int, ...], bids: tuple[int, ...], state: int) -> Iterator[str]:
        game, bidding = self._game, bidding_of(self._game)
        seat = len(bids) % game.seats
        known = self._decisions[seat]
        decision = known.setdefault((hands[seat], bids), len(known) + 1)
        legal = sorted(bidding.legal(state), key=lambda move: self.actions.setdefault(move, len(self.actions)))
        names = " ".join(f'"{bidding.moves[move]}"' for move in legal)
        yield f'p "" {seat + 1} {decision} "" {{ {names} }} 0'
        for move in legal:
            if move < bidding.bids:
                yield from self._turn(hands, (*bids, move), bidding.next_state.item(state, move))
            else:
                payoffs = " ".join(map(repr, showdown_payoffs(game, hands, (*bids, move))))
                yield f't "" {self._next_number()} "" {{ {payoffs} }}'

    def _next_number(self) -> int:
        self._numbered += 1
        return self._numbered
