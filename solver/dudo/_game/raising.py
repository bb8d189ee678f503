"""What may follow a bid. This is the only statement of the bidding rules; tables and messages both come from it.

Under every rule set the legal bids on one face are "this quantity or more", so the rules reduce to a
`Demand` for each face.
"""

from typing import NamedTuple

from dudo._game.moves import Move
from dudo._game.rules import Rules


class BiddingState(NamedTuple):
    """All that legality and the count need to know of a history. All zero at the opening."""

    quantity: int = 0
    face: int = 0
    wild_to_beat: int = 0  # an earlier bid on the wild face that the next one must exceed
    wild_is_off: bool = False  # whether a bid on the wild face has stopped it counting for other faces
    mover: int = 0  # the seat to move, in a round whose rules differ by seat


class Demand(NamedTuple):
    """The lowest legal quantity on one face (None if the face is barred), and the rule that sets it."""

    lowest: int | None
    reason: str
    field: str


def wild_face(rules: Rules, faces: int, palifico: bool = False) -> int:
    """The face that counts for every bid, or 0 if there is none."""
    return 0 if palifico and not rules.palifico_wild else {"ones": 1, "highest": faces, "none": 0}[rules.wild]


class Rights(NamedTuple):
    """What one seat may do in a round."""

    change_face: bool
    exact: bool


def rights_by_seat(rules: Rules, dice: tuple[int, ...], palifico: bool) -> tuple[Rights, ...]:
    """Each seat's rights, or just one entry if all have the same."""
    calza = rules.calza and not palifico and (len(dice) > 2 or rules.calza_with_two)
    enough_dice = not rules.calza_needs_half or 2 * sum(dice) >= starting_total(rules, dice)
    rights = tuple(
        Rights(
            change_face=not palifico or (rules.palifico_change_face == "one-die" and held == 1),
            exact=calza and (enough_dice or held == 1),
        )
        for held in dice
    )
    return rights if len(set(rights)) > 1 else rights[:1]


def starting_total(rules: Rules, dice: tuple[int, ...]) -> int:
    """How many dice the match began with, as a round with these dice takes it."""
    return rules.starting_total or len(dice) * max(rules.starting_dice, *dice)


class Raising:
    """The bidding rules of one round."""

    def __init__(self, rules: Rules, total_dice: int, faces: int, palifico: bool, rights: tuple[Rights, ...]) -> None:
        self.rights = rights  # by `BiddingState.mover`
        self._rules = rules
        self._least_opening = min(rules.least_opening, total_dice)
        self._wild = wild_face(rules, faces, palifico)
        self._halved = bool(self._wild) and rules.wild_bids == "halved"

    def demand(self, standing: BiddingState, face: int) -> Demand:
        """What a bid on `face` must reach after `standing`."""
        rules = self._rules
        if face == self._wild and rules.wild_bids == "never":
            return Demand(None, "nobody may bid on the wild face", "wild_bids")
        if not standing.quantity:
            if face == self._wild and not rules.open_on_wild:
                return Demand(None, "a round may not open on the wild face", "open_on_wild")
            return Demand(
                self._least_opening, f"an opening claims at least {self._least_opening} dice", "least_opening"
            )
        if face == standing.face:
            return Demand(standing.quantity + 1, "a bid on the same face needs a higher quantity", "raises")
        if not self.rights[standing.mover].change_face:
            if rules.palifico_change_face == "one-die":
                reason = "only a player with one die may change the face in a palifico round"
                return Demand(None, reason, "palifico_change_face")
            return Demand(None, "the face cannot change in a palifico round", "palifico")
        if self._halved and standing.face == self._wild:
            lowest = 2 * standing.quantity + rules.leave_wild_extra
            reason = "leaving the wild face takes twice the quantity"
            return Demand(lowest, reason + (" plus one" if rules.leave_wild_extra else ""), "leave_wild_extra")
        demand = self._onto_wild(standing) if self._halved and face == self._wild else self._ordinary(standing, face)
        if face == self._wild and demand.lowest is not None and demand.lowest <= standing.wild_to_beat:
            reason = f"a bid on the wild face must exceed the earlier {Move(standing.wild_to_beat, face)}"
            return Demand(standing.wild_to_beat + 1, reason, "wild_bids_must_rise")
        return demand

    def after(self, standing: BiddingState, quantity: int, face: int) -> BiddingState:
        """The standing after a legal bid. The quantity and face of the standing before it play no part."""
        wild_is_off = standing.wild_is_off or (self._rules.wild_until_bid and face == self._wild)
        mover = (standing.mover + 1) % len(self.rights)
        return BiddingState(
            quantity, face, self._wild_to_beat(standing.wild_to_beat, quantity, face), wild_is_off, mover
        )

    def _wild_to_beat(self, earlier: int, quantity: int, face: int) -> int:
        """Forgets a wild bid that can no longer matter, to keep the states few."""
        if not (self._halved and self._rules.wild_bids_must_rise):
            return 0
        if face == self._wild:
            return quantity
        quantity_can_fall = self._rules.raises == "face-then-quantity"
        return earlier if quantity_can_fall or self._half(quantity) <= earlier else 0

    def _half(self, quantity: int) -> int:
        return (quantity + self._rules.enter_wild_extra + 1) // 2

    def _onto_wild(self, standing: BiddingState) -> Demand:
        share = "more than half the quantity" if self._rules.enter_wild_extra else "half the quantity, rounded up"
        return Demand(self._half(standing.quantity), f"moving to the wild face takes {share}", "enter_wild_extra")

    def _ordinary(self, standing: BiddingState, face: int) -> Demand:
        raises = self._rules.raises
        if face > standing.face:
            lowest = 1 if raises == "face-then-quantity" else standing.quantity
            return Demand(lowest, "the quantity may not go down", "raises")
        if raises == "quantity-then-face":
            return Demand(standing.quantity + 1, "a lower face needs a higher quantity", "raises")
        return Demand(None, "the face may not go down", "raises")
