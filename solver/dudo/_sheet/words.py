"""Everything that a sheet says, apart from its layout. A reader who follows these words plays `Sheet.table`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dudo._game.explain import explain_rules
from dudo._game.game import Game, bidding_of, wild_of
from dudo._game.moves import Move
from dudo._game.notation import describe_dice, describe_move
from dudo._game.odds import best_faces, matching_dice
from dudo._sheet.measure import Estimate, Results
from dudo._sheet.sheet import Sheet, is_unaided, weigh_raises
from dudo._storage.tablebase import covers

_EXAMPLE_BIDS = 6  # as many as fit across a phone
_NONE = "–"


class Section(NamedTuple):
    heading: str
    text: str  # a line for each paragraph
    grid: Sequence[Sequence[str]] = ()  # The first row and the first column are labels.


_SIMPLER = Section(
    "Where this is simpler than perfect play",
    "The openings and the numbers for calling keep to moves that the solved game often makes. But perfect play mixes "
    "its moves, bluffs, sometimes jumps, and remembers the earlier bids. This sheet has one move for each hand and "
    "bid, and raises by a rule of thumb. For the whole mix, run dudo table.",
)


def sheet_sections(sheet: Sheet, results: Results) -> list[Section]:
    game = sheet.game
    playing = [_rules(game), _opening(sheet), _calling(sheet), _raising(sheet), _example(sheet), _next_round(game)]
    return [*playing, *([_SIMPLER] if covers(game) else []), _results(game, results)]


def _rules(game: Game) -> Section:
    """The paragraphs of `dudo rules` that hold in this round."""
    rules, bidding, on_wild = dict(explain_rules(game.rules, game.faces)), bidding_of(game), f"Bids on {wild_of(game)}s"
    headings = ["A round", "Opening", "Wild dice", "Raising", on_wild, "Palifico", "A call"]
    can_raise_face = any(rights.change_face for rights in bidding.raising.rights)
    holds = {"Wild dice": wild_of(game), "Raising": can_raise_face, "Palifico": game.palifico}
    if on_wild in rules:
        rules[on_wild] += _wild_example(game)
    paragraphs = [f"{each}: {rules[each]}" for each in headings if each in rules and holds.get(each, True)]
    if bidding.allows_exact:
        paragraphs.append("Exact: These rules also let you say exact, but this sheet never does.")
    return Section("The rules of a palifico round" if game.palifico else "The rules", "\n".join(paragraphs))


def _wild_example(game: Game) -> str:
    """A move to the wild face and back, each by the lowest bid, if that is special and this table has room for it."""
    face = max(face for face in range(1, game.faces + 1) if face != wild_of(game))
    for quantity in (3, 1) if game.rules.wild_bids == "halved" else ():
        bids = [Move(quantity, face)] if Move(quantity, face) in game.legal_moves() else []
        for onto in (wild_of(game), face) if bids else ():
            bids += [move for move in game.legal_moves(bids) if move.is_bid and move.face == onto][:1]
        if len(bids) == 3:
            return " For example: {}, then {}, then {}.".format(*map(describe_move, bids))
    return ""


def _with_wilds(game: Game) -> str:
    if not wild_of(game):
        return ""
    return f", counting your {wild_of(game)}s " + ("while they are wild" if _wilds_end(game) else "too")


def _wilds_end(game: Game) -> bool:
    return any(standing.wild_is_off for standing in bidding_of(game).standings)


def _bids_on_wild(game: Game) -> bool:
    return any(standing.face == wild_of(game) for standing in bidding_of(game).standings[1:])


def _opening(sheet: Sheet) -> Section:
    game, names = sheet.game, bidding_of(sheet.game).moves
    kinds = set(zip(*(each.tolist() for each in best_faces(game, 0)), strict=True))
    bids = {(face, held): names[sheet.openings[face, held]] for face, held in kinds}
    faces, counts = (sorted(set(each)) for each in zip(*kinds, strict=True))
    quantities = {held: bid.quantity for (_, held), bid in bids.items()}

    text = f"Find the face that you hold most of{_with_wilds(game)}. If two faces tie, take the higher."
    text += f" Never take {wild_of(game)}s." if wild_of(game) else ""
    grid = [["You hold", *map(str, counts)]]
    if all(bid == Move(quantities[held], face) for (face, held), bid in bids.items()):
        text += " Bid that face."
        grid.append(["Bid this many", *(str(quantities[held]) for held in counts)])
    else:
        text += " Make the bid shown, even if it is on another face."
        grid += [[f"{face}s", *(str(bids.get((face, held), "")) for held in counts)] for face in faces]
    whose = f" with {describe_dice(game.dice[0])}" if len(sheet.call_from) > 1 else ""
    return Section(f"If you open{whose}", text, grid)


def _calling(sheet: Sheet) -> Section:
    game = sheet.game
    on_wild = f"on {wild_of(game)}s" + (", or after one" if _wilds_end(game) else "")
    kinds = ["An ordinary bid", f"A bid {on_wild}"] if _bids_on_wild(game) else ["Any bid"]
    grid = [["You hold", *map(str, range(max(game.dice) + 1))]]
    for dice, rows in sheet.call_from.items():
        for kind, quantities in zip(kinds, rows, strict=False):
            cells = [str(each) if each <= sum(game.dice) else _NONE for each in quantities]
            label = f"With {describe_dice(dice)}: {kind.lower()}" if len(sheet.call_from) > 1 else kind
            grid.append([label, *cells, *[""] * (max(game.dice) - dice)])
    text = (
        f"See how many you hold of the face just bid{_with_wilds(game)}. "
        "Call if the bid's quantity is the number shown, or more."
    )
    text += " At a dash, go on to the next part." if any(_NONE in row for row in grid) else ""
    return Section("After a bid: should you call?", text, grid)


def _raising(sheet: Sheet) -> Section:
    game, on_wild = sheet.game, _bids_on_wild(sheet.game)
    others = "your opponent" if game.seats == 2 else "the others"
    adjustments = (
        "For the face just bid take away one more, since the bidder probably has one. " * sheet.trusts_bidder
        + "Below zero counts as zero."
        + f" Double what a bid on {wild_of(game)}s needs, since they are rarer." * on_wild
    )
    steps = [
        "For each face, find the lowest bid that the rules allow, if there is one.",
        f"From its quantity, take away your dice of that face{_with_wilds(game)}. The rest is what the bid needs "
        f"from {others}. Drop a bid that needs more dice than they have.",
        adjustments,
        "Make the bid that needs least. If two tie, take the higher face"
        + f", but {wild_of(game)}s last" * on_wild
        + ". If no bid is left, call.",
    ]
    return Section("If not, raise", "\n".join(f"{number}. {step}" for number, step in enumerate(steps, start=1)))


def _example(sheet: Sheet) -> Section:
    game, bidding = sheet.game, bidding_of(sheet.game)
    state, hand = _example_turn(sheet)
    standing, held = bidding.moves[bidding.standing[state]], matching_dice(game, 1, state)[hand]
    move = bidding.moves[sheet.moves(1, state)[hand]]
    limit = sheet.call_from[game.dice[1]][int(is_unaided(game, state)), held]
    says = f"to call from a quantity of {limit}" if limit <= sum(game.dice) else "not to call"
    text = (
        f"The bid is {describe_move(standing)}, and your dice are {' '.join(map(str, game.hands(1)[hand]))}. "
        f"You hold {held} for that bid, so the table says {says}."
    )
    if not move.is_bid:
        return Section("An example", f"{text} {'No bid is left. ' * int(standing.quantity < limit)}So call.")

    bids, holds, needs = weigh_raises(game, 1, state, sheet.trusts_bidder)
    shown = sorted(np.argsort(needs[:, hand], kind="stable")[:_EXAMPLE_BIDS], key=lambda n: bidding.face[bids[n]])
    lowest = [bidding.moves[bids[n]] for n in shown]
    grid = [
        ["Face", *(f"{bid.face}s" for bid in lowest)],
        ["Lowest bid allowed", *(str(bid.quantity) for bid in lowest)],
        ["Less your dice", *map(str, holds[shown, hand])],
        *[["Less the bidder's die", *("1" * (bid.face == standing.face) for bid in lowest)]] * sheet.trusts_bidder,
        ["It needs", *("drop" if need == np.inf else f"{need:.0f}" for need in needs[shown, hand])],
    ]
    text += f" So raise: bid {describe_move(move)}."
    text += f" What {wild_of(game)}s need is doubled." if f"{wild_of(game)}s" in grid[0] else ""
    return Section("An example", text + " No other face does better." * (len(bids) > _EXAMPLE_BIDS), grid)


def _example_turn(sheet: Sheet) -> tuple[int, int]:
    """A bidding state and a hand of seat 1's: if there is one, a usual opening and a varied hand that raises it."""
    game, bidding = sheet.game, bidding_of(sheet.game)
    usual = bidding.quantity[sheet.moves(0, 0)] @ game.prior(0), 2 * game.faces / 3
    openings = [state for state in bidding.next_state[0].tolist() if state >= 0]
    openings.sort(key=lambda state: [abs(a - b) for a, b in zip(bidding.standings[state][:2], usual, strict=True)])
    # Best is a hand with a wild die and one pair.
    wild = wild_of(game)
    variety = np.array([min(len(set(hand)), len(hand) - 1) + (hand.count(wild) == 1) for hand in game.hands(1)])
    for state in openings:
        if (raises := sheet.moves(1, state) < bidding.bids).any():
            return state, len(variety) - 1 - int(np.argmax((raises * (1 + variety))[::-1]))
    return openings[0], 0


def _next_round(game: Game) -> Section:
    rules = dict(explain_rules(game.rules, game.faces))
    paragraphs = [f"Lost dice are put aside, and everyone rolls again. {rules['Next round']}"]
    if "Palifico" in rules and game.seats > 2 and not game.palifico:
        paragraphs.append(f"Palifico: {rules['Palifico']}")
    if sum(game.dice) > game.seats:
        paragraphs.append(
            f"The numbers above are for {sum(game.dice)} dice. With fewer on the table, open lower and call sooner."
        )
    return Section("After the round", "\n".join(paragraphs))


def _results(game: Game, results: Results) -> Section:
    kept = f"{100 * results.keeps_dice:.0f} rounds in 100"
    outcome = f"won {kept}"
    if game.seats > 2:
        outcome = f"kept its dice in {kept}, and each of the others in {100 * results.others_keep_dice:.0f}"
    text = (
        f"In {results.wins.rounds:,} rounds against modelled people of several styles, this sheet {outcome}. "
        "But anyone who learns it can read your dice from your bids."
    )
    whom = "" if game.seats == 2 else ", if all the others follow it"
    if results.informed_wins is not None:
        takes = [f"A player who knows the sheet takes{whom}", _estimate(results.informed_wins)]
    else:
        bound = f"at least {_signed(math.floor(100 * results.exploitability) / 100)}"
        figure = _signed(results.exploitability) if results.is_exact else bound
        takes = [f"A perfect opponent who knows the sheet takes{whom}", figure]
    grid = [["Dice gained on the others", "A round"], ["From people, the sheet wins", _estimate(results.wins)], takes]
    return Section("What to expect", text, grid)


def _estimate(estimate: Estimate) -> str:
    return f"{_signed(estimate.mean)} (standard error {estimate.error:.3f})"


def _signed(payoff: float) -> str:
    return f"{payoff:+z.2f}".replace("-", "−")
