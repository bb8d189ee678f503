"""Who sits at the table: what `against` means, what their bids say of their hands, and their play from here on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from dudo._advice.people import fits_one_automaton, people_automaton
from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, deal_of
from dudo._game.moves import Move
from dudo._game.odds import Floats
from dudo._game.situation import Situation
from dudo._opponents.baselines import Baseline
from dudo._opponents.belief import STRANGER, Belief, believed_person
from dudo._opponents.habits import turns_in
from dudo._opponents.kinds import Policy, as_policy
from dudo._opponents.style import TYPICAL, Person, Style
from dudo._policy.automaton import Automaton, Bids, Decision, model_automaton, with_horizon

Against: TypeAlias = Policy | Belief | Sequence[Policy | Belief]

PEOPLE, EQUILIBRIUM = "people", "equilibrium"
_SELF = ("me", "you", "-")  # in a list, for the seat of whoever asks

# The chance that a seat plays as its model does. Otherwise it is a solver, which guards against a wrong model.
_SHARE_OF_PERSON, _SHARE_OF_POLICY, _SHARE_OF_EQUILIBRIUM = 0.95, 0.97, 0.25
_ROUND_DECISIONS, _SPOT_DECISIONS = 2000, 150  # the most that are held of the models. More is finer, and slower.
_SLIP = 1e-3  # added to a policy's chance of a bid, so that no bid rules out every hand


def means_people(against: object) -> bool:
    """Whether it says nothing particular of a player."""
    if isinstance(against, str):
        return against.strip().lower() in (PEOPLE, *_SELF)
    return isinstance(against, Style) and against == TYPICAL


def by_seat(game: Game, against: Against) -> list[Any]:
    """One entry for each seat, from one for all or a list."""
    if isinstance(against, list | tuple) and len(against) != game.seats:
        raise DudoError(
            f"against lists {len(against)} for {game.seats} seats: give one for all, or one for each seat in the "
            "order of the dice, with me for your own"
        )
    return list(against) if isinstance(against, list | tuple) else [against] * game.seats


class Opponents:
    """A model of each seat. The others are taken to know nothing of whoever is to move.

    Attributes:
        names: For each seat, what the user called it.
        key: What tells these opponents from others, as JSON; None if some are the user's own policies.
    """

    def __init__(self, game: Game, against: Against) -> None:
        listed = by_seat(game, against)
        self.game = game
        self._perfect = [isinstance(each, str) and each.strip().lower() == EQUILIBRIUM for each in listed]
        listed = [
            STRANGER if perfect or means_people(each) else each
            for perfect, each in zip(self._perfect, listed, strict=True)
        ]
        self._described = [not isinstance(each, Belief) for each in listed]
        self._policies = [
            as_policy(game, believed_person(game, each) if isinstance(each, Belief) else each, also=(EQUILIBRIUM,))
            for each in listed
        ]
        self._people = [each.source if isinstance(each.source, Person) else None for each in self._policies]
        self.names = [
            EQUILIBRIUM if perfect else str(person.style) if person else policy.name
            for perfect, person, policy in zip(self._perfect, self._people, self._policies, strict=True)
        ]
        built_in = all(isinstance(policy.source, Person | Baseline) for policy in self._policies)
        self.key = [self.names, [person.key for person in self._people if person]] if built_in else None

    def are_perfect(self, seat: int) -> bool:
        """Whether all of a seat's opponents are to be taken for equilibrium players."""
        return all(perfect for each, perfect in enumerate(self._perfect) if each != seat)

    def are_described(self, seat: int) -> bool:
        """Whether the user has named a style or a policy for any of a seat's opponents."""
        return any(described for each, described in enumerate(self._described) if each != seat)

    def share(self, seat: int, mover: int) -> float:
        """The chance that `seat` follows its model."""
        if self._perfect[seat] and seat != mover:
            return _SHARE_OF_EQUILIBRIUM
        return _SHARE_OF_PERSON if self._person(seat, mover) else _SHARE_OF_POLICY

    def ranges(self, situation: Situation) -> tuple[Floats, ...]:
        """For each seat `[hand]`: the chance of each hand, by Bayes' rule over the bids. Every hand stays possible."""
        ranges = [deal_of(self.game, seat).prior for seat in range(self.game.seats)]
        for turn, bid in enumerate(situation.bids):
            seat = situation.speaker(turn)
            if person := self._person(seat, situation.seat):
                earlier = replace(situation, seat=seat, bids=situation.bids[:turn], states=situation.states[: turn + 1])
                weights = ranges[seat] * _evidence(person, earlier, bid)
            else:
                moves, shares = self._play(situation, seat, situation.bids[:turn], situation.states[turn])
                weights = ranges[seat] * (shares[np.equal(moves, bidding_of(self.game).ids[bid])].sum(axis=0) + _SLIP)
            ranges[seat] = weights / weights.sum()
        return tuple(ranges)

    def call_chance(self, situation: Situation, bid: Move, beliefs: Sequence[Floats]) -> float:
        """How often the next seat's model calls a bid, if it holds hands as `beliefs` say."""
        seat, state = (situation.seat + 1) % self.game.seats, situation.state_after(bid)
        moves, shares = self._play(situation, seat, (*situation.bids, bid), state)
        return float(shares[np.equal(moves, bidding_of(self.game).bids)].sum(axis=0) @ beliefs[seat])

    def of_round(self, seat: int) -> Automaton:
        """A seat's opponent in a duel, from the opening on."""
        return self._likeliest(Situation.after(self.game, ()), seat, _ROUND_DECISIONS)

    def of_spot(self, situation: Situation, first: Sequence[int]) -> Automaton:
        """The models from here on, for a mover that considers the ids `first`. In a duel the mover has no model."""
        people = [person for seat in range(self.game.seats) if (person := self._person(seat, situation.seat))]
        if len(people) == self.game.seats and fits_one_automaton(self.game):
            return people_automaton(situation, people, first)
        return with_horizon(self.game, self._likeliest(situation, situation.seat, _SPOT_DECISIONS, first))

    def _likeliest(self, situation: Situation, mover: int, decisions: int, first: Sequence[int] = ()) -> Automaton:
        """The models' likeliest decisions from here on, as the seat `mover` sees them. In a duel it has no model."""
        game, names = self.game, bidding_of(self.game).moves

        def decide(seat: int, state: int, since: Bids) -> Decision | None:
            if seat == mover and game.seats == 2:
                return None
            return self._play(situation, seat, (*situation.bids, *(names[bid] for bid in since)), state, mover)

        markov = all(self._person(seat, mover) or policy.markov for seat, policy in enumerate(self._policies))
        automaton = model_automaton(game, situation.state, situation.seat, decide, markov, decisions, first)
        return automaton._replace(weights=automaton.weights.astype(np.float32))

    def _person(self, seat: int, mover: int) -> Person | None:
        return believed_person(self.game, STRANGER) if seat == mover else self._people[seat]

    def _play(
        self, situation: Situation, seat: int, history: tuple[Move, ...], state: int, mover: int | None = None
    ) -> Decision:
        if person := self._person(seat, situation.seat if mover is None else mover):
            return person.play(turns_in(situation, seat, len(history) - len(situation.bids), [state]))[1:]
        if not situation.whole:
            raise DudoError(f"with only the last bids, against takes styles and not the policy {self.names[seat]}")
        return self._policies[seat].play(history, state)


_evidence = lru_cache(maxsize=256)(Person.evidence)  # Each later turn of a round weighs the same bids again.
