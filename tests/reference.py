"""A slow, obvious Liar's Dice, against which the fast one is tested.

It imports nothing from the package. It knows each preset by name, states its rules afresh, lists every roll of
the dice, and recurses over whole histories. A bid is ``(quantity, face)``, and an ending is "call" or "exact".
A strategy is anything whose ``table(history)`` has ``hands``, ``moves`` and ``probabilities``.
"""

import itertools
import math
import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace

from scipy.optimize import linprog
from scipy.sparse import dok_array

PRESETS = ("dudo", "pacos", "perudo", "openspiel", "openspiel-reset-quantity", "bluff", "plain", "joker")


def text(move):
    return move if isinstance(move, str) else f"{move[0]}x{move[1]}"


def untext(move):
    return tuple(int(part) for part in str(move).split("x")) if str(move)[0].isdigit() else str(move)


@dataclass(frozen=True)
class Round:
    """The rules of one round. It takes the same arguments as `dudo.Game`."""

    dice: tuple
    rules: str = "dudo"
    faces: int = 6
    palifico: bool = False

    @property
    def seats(self):
        return len(self.dice)

    @property
    def wild(self):
        if self.palifico or self.rules == "plain":
            return None
        return 1 if self.rules in ("dudo", "pacos", "perudo", "joker") else self.faces

    def may_bid(self, bids, bid):
        quantity, face = bid
        if not bids:
            return not (face == 1 and self.wild == 1)
        last_quantity, last_face = last = bids[-1]
        if self.palifico:
            return face == last_face and quantity > last_quantity
        if self.rules in ("openspiel", "plain"):
            return bid > last
        if self.rules == "openspiel-reset-quantity":
            return (face, quantity) > (last_face, last_quantity)
        if self.rules == "joker":
            return face != 1 and bid > last
        if self.rules == "bluff":
            return self._bluff_rank(bid) > self._bluff_rank(last)
        if self.rules == "pacos":
            if face == 1:
                beats_earlier_ones = all(quantity > q for q, f in bids if f == 1)
                return beats_earlier_ones and quantity >= math.ceil(last_quantity / 2)
            if last_face == 1:
                return quantity >= 2 * last_quantity
            return quantity >= last_quantity and face >= last_face and bid != last
        if face == 1:
            return quantity > last_quantity if last_face == 1 else quantity >= math.ceil(last_quantity / 2)
        return quantity >= 2 * last_quantity + 1 if last_face == 1 else bid > last

    def _bluff_rank(self, bid):
        quantity, face = bid
        return (2 * quantity, 0) if face == self.faces else bid

    def moves(self, bids):
        every_bid = itertools.product(range(1, sum(self.dice) + 1), range(1, self.faces + 1))
        moves = [bid for bid in every_bid if self.may_bid(bids, bid)]
        if bids:
            moves.append("call")
            if self.rules == "perudo" and self.seats > 2 and not self.palifico:
                moves.append("exact")
        return moves

    def histories(self, bids=()):
        yield bids
        for move in self.moves(bids):
            if not isinstance(move, str):
                yield from self.histories((*bids, move))

    def deals(self):
        """The chance of each deal (one sorted hand a seat), from every ordered roll."""
        rolls = [itertools.product(range(1, self.faces + 1), repeat=count) for count in self.dice]
        ways = Counter(tuple(tuple(sorted(roll)) for roll in table) for table in itertools.product(*rolls))
        return {deal: count / self.faces ** sum(self.dice) for deal, count in ways.items()}

    def hands(self, seat):
        rolls = itertools.product(range(1, self.faces + 1), repeat=self.dice[seat])
        return sorted({tuple(sorted(roll)) for roll in rolls})

    def dice_changes(self, deal, bids, ending, starting_dice=5):
        quantity, face = bids[-1]
        count = sum(die in (face, self.wild) for hand in deal for die in hand)
        bidder, speaker = (len(bids) - 1) % self.seats, len(bids) % self.seats
        after = list(self.dice)
        if ending == "exact":
            after[speaker] = min(after[speaker] + 1, starting_dice) if count == quantity else after[speaker] - 1
        elif self.rules != "bluff":
            after[bidder if count < quantity else speaker] -= 1
        elif count == quantity:
            after = [held if seat == bidder else held - 1 for seat, held in enumerate(after)]
        else:
            after[bidder if count < quantity else speaker] -= abs(count - quantity)
        return [max(now, 0) - before for now, before in zip(after, self.dice, strict=True)]

    def payoff(self, seat, deal, bids, ending):
        changes = self.dice_changes(deal, bids, ending)
        return changes[seat] - (sum(changes) - changes[seat]) / (self.seats - 1)


def judge(game, strategy):
    """Each seat's value and best-response gain, with their NashConv and exploitability."""

    @cache
    def rows(bids):
        table = strategy.table([text(bid) for bid in bids])
        moves = [untext(move) for move in table.moves]
        assert set(moves) <= set(game.moves(bids)), f"illegal move after {bids}"
        assert all(abs(sum(row) - 1) < 1e-9 for row in table.probabilities), f"not a distribution after {bids}"
        return {
            tuple(hand): dict(zip(moves, map(float, row), strict=True))
            for hand, row in zip(table.hands, table.probabilities, strict=True)
        }

    legal = cache(game.moves)

    def worth(seat, deals, bids, responding):
        """The seat's payoff summed over weighted deals, in all of which it holds the same hand."""
        mover = len(bids) % game.seats
        chooses = responding and mover == seat
        outcomes = []
        for move in legal(bids):
            onward = deals
            if not chooses:
                weights = {deal: weight * rows(bids)[deal[mover]].get(move, 0) for deal, weight in deals.items()}
                onward = {deal: weight for deal, weight in weights.items() if weight > 0}
            if isinstance(move, str):
                outcomes.append(sum(weight * game.payoff(seat, deal, bids, move) for deal, weight in onward.items()))
            elif onward:
                outcomes.append(worth(seat, onward, (*bids, move), responding))
        return max(outcomes) if chooses else sum(outcomes)

    def total(seat, responding):
        by_hand = defaultdict(dict)
        for deal, chance in game.deals().items():
            by_hand[deal[seat]][deal] = chance
        return sum(worth(seat, deals, (), responding) for deals in by_hand.values())

    values = [total(seat, responding=False) for seat in range(game.seats)]
    best = [total(seat, responding=True) for seat in range(game.seats)]
    gains = [high - value for high, value in zip(best, values, strict=True)]
    return SimpleNamespace(
        values=values, best=best, gains=gains, nash_conv=sum(gains), exploitability=sum(gains) / game.seats
    )


@cache
def game_value(game):
    """The opener's exact value in a two-seat round, by the sequence-form linear program.

    The unknowns are the opener's chance of each of its sequences of moves, and what the other seat can hold the
    opener to from each of its own decisions.
    """
    columns = {}
    equal, at_most = defaultdict(Counter), defaultdict(Counter)

    def column(*key):
        return columns.setdefault(key, len(columns))

    def sequence(hand, moves):
        """The opener's last own move among `moves`."""
        return column("plays", hand, moves if len(moves) % 2 else moves[:-1])

    objective = Counter()
    deals = game.deals()
    for bids in game.histories():
        seat = len(bids) % 2
        for hand, move in itertools.product(game.hands(seat), game.moves(bids)):
            if seat == 0:  # the moves at a decision share the chance of getting there
                equal[hand, bids][sequence(hand, (*bids, move))] = 1
                if bids:
                    equal[hand, bids][sequence(hand, bids)] = -1
            else:  # a decision is worth no more to the opener than any move made there
                at_most[hand, (*bids, move)][column("worth", hand, bids)] += 1
        if seat == 1:
            for hand in game.hands(1):
                if len(bids) == 1:
                    objective[column("worth", hand, bids)] = -1
                else:
                    at_most[hand, bids[:-1]][column("worth", hand, bids)] -= 1
        for deal, chance in deals.items() if bids else ():
            ended = (*bids, "call")
            row = at_most[deal[1], ended if seat == 1 else bids]
            row[sequence(deal[0], ended)] -= chance * game.payoff(0, deal, bids, "call")

    def matrix(rows):
        filled = dok_array((len(rows), len(columns)))
        for number, row in enumerate(rows.values()):
            for place, entry in row.items():
                filled[number, place] = entry
        return filled

    result = linprog(
        [objective[place] for place in range(len(columns))],
        A_ub=matrix(at_most),
        b_ub=[0] * len(at_most),
        A_eq=matrix(equal),
        b_eq=[0 if bids else 1 for _, bids in equal],
        bounds=[(0, None) if key[0] == "plays" else (None, None) for key in columns],
    )
    assert result.success, result.message
    return -result.fun


class ByRule:
    """A strategy from `weigh(hand, bids, moves)`, which gives each legal move a weight."""

    def __init__(self, game, weigh):
        self._game, self._weigh = game, weigh

    def table(self, history=()):
        bids = tuple(untext(bid) for bid in history)
        hands, moves = self._game.hands(len(bids) % self._game.seats), self._game.moves(bids)
        weights = [self._weigh(hand, bids, moves) for hand in hands]
        probabilities = [[weight / sum(row) for weight in row] for row in weights]
        return SimpleNamespace(hands=hands, moves=[text(move) for move in moves], probabilities=probabilities)


def uniform_strategy(game):
    return ByRule(game, lambda hand, bids, moves: [1] * len(moves))


def random_strategy(game, seed):
    """Differs at every hand and whole history, and never plays about half of the moves."""

    def weigh(hand, bids, moves):
        rng = random.Random(repr((seed, hand, bids)))
        weights = [max(0.0, rng.uniform(-1, 1)) for _ in moves]
        weights[rng.randrange(len(moves))] += 0.1
        return weights

    return ByRule(game, weigh)
