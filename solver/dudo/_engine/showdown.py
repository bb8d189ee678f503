"""The value of a call or an exact, in time linear in the number of hands.

It depends on a hand only through its matching dice. So the endings below one of the walker's moves are added up in a
tally, and each face is then spread over the hands once.
"""

import numpy as np

from dudo._engine.jit.compiling import as_bool, as_int, inlined, routine
from dudo._engine.jit.simd import (
    LANES,
    load,
    look_up,
    look_up_short,
    lowest_bit,
    row_at,
    shifted,
    spread,
    store,
    total,
    where_equal,
)
from dudo._engine.tables import GameTables
from dudo._engine.workspace import COUNTS_AT_ONCE, EXPLOITER, NOWHERE, RESTRICTED, SPARE_TALLY, Workspace, fill, live_at

CALL, EXACT = 0, 1
_FEW_DICE = 2  # with no more, most of a sweep for six counts at once would be wasted


@inlined
def _histogram(tables: GameTables, workspace: Workspace, seat: int, reach: int, count_row: int) -> np.ndarray:
    """A reach, summed by the number of dice that count for the standing bid."""
    rows = tables.facts.count_rows
    histogram = row_at(workspace.histograms, reach * rows + count_row)
    if not workspace.counted[reach] >> count_row & 1:
        workspace.counted[reach] |= 1 << count_row
        row, matches = row_at(workspace.reach, reach), row_at(tables.matches, seat * rows + count_row)
        live, lives = row_at(workspace.live, reach), workspace.lives[reach]
        if tables.dice[seat] <= _FEW_DICE:
            for number in range(tables.dice[seat] + 1):
                part = spread(row, 0)
                for vector in range(lives):
                    hand = live_at(live, vector, row)
                    part += where_equal(load(matches, hand), number, load(row, hand))
                histogram[number] = total(part)
            return histogram
        for low in range(0, tables.dice[seat] + 1, COUNTS_AT_ONCE):
            sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = spread(row, 0)
            for vector in range(lives):
                hand = live_at(live, vector, row)
                weight, count = load(row, hand), load(matches, hand)
                sum0 += where_equal(count, low, weight)
                sum1 += where_equal(count, low + 1, weight)
                sum2 += where_equal(count, low + 2, weight)
                sum3 += where_equal(count, low + 3, weight)
                sum4 += where_equal(count, low + 4, weight)
                sum5 += where_equal(count, low + 5, weight)
            histogram[low], histogram[low + 1], histogram[low + 2] = total(sum0), total(sum1), total(sum2)
            histogram[low + 3], histogram[low + 4], histogram[low + 5] = total(sum3), total(sum4), total(sum5)
    return histogram


@inlined
def _others_count(tables: GameTables, workspace: Workspace, deviator: int, count_row: int) -> np.ndarray:
    """The other seats' reach, summed by the number of matching dice that they hold together."""
    seats, me = tables.facts.seats, workspace.job.seat
    span = (tables.facts.dice + LANES) // LANES * LANES
    length = len(workspace.sums) // 2  # two rows, each starting with zeros for negative counts
    so_far, held = row_at(workspace.sums, 0), 0
    for step in range(1, seats):
        seat = me + step - (seats if me + step >= seats else 0)
        shown = _histogram(
            tables, workspace, seat, workspace.at[seat, EXPLOITER if seat == deviator else RESTRICTED], count_row
        )
        held += tables.dice[seat]
        together = row_at(workspace.sums, (1 + (step & 1)) * length - span)
        if step == 1:
            fill(together, 0, span)
            for count in range(tables.dice[seat] + 1):
                together[count] = shown[count]
        else:
            for start in range(0, span, LANES):
                weight = spread(together, 0)
                for count in range(tables.dice[seat] + 1 if start <= held else 0):
                    weight += load(so_far, start - count) * shown[count]
                store(together, start, weight)
        so_far = together
    return so_far


@inlined
def others_reach(tables: GameTables, workspace: Workspace, without: int) -> float:
    """`weigh_profiles` where there are no exploiters."""
    if tables.facts.seats == 2:
        return 1.0 if without != workspace.job.seat else workspace.mass[workspace.at[1 - without, RESTRICTED]]
    return weigh_profiles(tables, workspace, without)[0]


@inlined
def weigh_profiles(tables: GameTables, workspace: Workspace, without: int) -> tuple[float, float]:
    """The weight of the other seats' reach, leaving one out: if that seat is restricted, and if it deviates.

    A strategy profile has every other seat play its restricted strategy, or one of them deviate with its exploiter.
    """
    all_restricted, one_exploiter = 1.0, 0.0
    for seat in range(tables.facts.seats):
        if seat != workspace.job.seat and seat != without:
            restricted = workspace.mass[workspace.at[seat, RESTRICTED]]
            one_exploiter = one_exploiter * restricted + all_restricted * workspace.mass[workspace.at[seat, EXPLOITER]]
            all_restricted *= restricted
    return (
        workspace.job.own_weight * all_restricted + workspace.job.deterrent * one_exploiter,
        workspace.job.deterrent * all_restricted,
    )


@inlined
def tally_row(tables: GameTables, workspace: Workspace, tally: int, count_row: int) -> np.ndarray:
    """`[matching dice]`, to add to."""
    workspace.tallied[tally] |= 1 << count_row
    return row_at(workspace.tallies, tally * tables.facts.count_rows + count_row)


@inlined
def _add_profile(
    tables: GameTables, outcome: int, state: int, own_dice: int, others: np.ndarray, stake: float, by_count: np.ndarray
) -> None:
    payoffs = shifted(row_at(tables.payoffs, outcome), tables.surplus[state])
    for own in range(0, own_dice + 1, LANES):
        value = spread(by_count, 0)
        for count in range(tables.facts.dice - own_dice + 1):
            value += load(payoffs, own + count) * others[count]
        store(by_count, own, load(by_count, own) + value * stake)


@inlined
def tally_ending(tables: GameTables, workspace: Workspace, state: int, caller: int, ending: int, tally: int) -> None:
    """Add to a tally the walker's counterfactual values when `caller` ends the round in a bidding state."""
    if tables.facts.seats == 2:
        _tally_for_two(tables, workspace, state, caller, ending, tally)
    else:
        _tally_for_more(tables, workspace, state, caller, ending, tally)


@routine
def _tally_for_two(tables: GameTables, workspace: Workspace, state: int, caller: int, ending: int, tally: int) -> None:
    job, count_row = workspace.job, as_int(tables.count_row[state])
    me, other = job.seat, 1 - job.seat
    for kind in range(2):
        reach, stake = workspace.at[other, kind], -job.deterrent if kind == EXPLOITER else job.own_weight
        if reach != NOWHERE and stake != 0:
            outcome = ((me ^ kind) * 2 + 1 - caller) * 2 + ending
            others, by_count = (
                _histogram(tables, workspace, other, reach, count_row),
                tally_row(tables, workspace, tally, count_row),
            )
            _add_profile(tables, outcome, state, tables.dice[me], others, stake, by_count)


@routine
def _tally_for_more(tables: GameTables, workspace: Workspace, state: int, caller: int, ending: int, tally: int) -> None:
    seats, me = tables.facts.seats, workspace.job.seat
    count_row, own_dice = as_int(tables.count_row[state]), tables.dice[me]
    bidder = caller - 1 if caller else seats - 1
    by_count = tally_row(tables, workspace, tally, count_row)
    first, last = 0, seats  # the profiles, named by the deviator; the walker's own seat means nobody
    for seat in range(seats):
        if seat != me and workspace.at[seat, RESTRICTED] == NOWHERE:
            first, last = max(first, seat), min(last, seat + 1)
    for deviator in range(first, last):
        stake = workspace.job.own_weight if deviator == me else -workspace.job.deterrent
        if stake == 0 or (deviator != me and workspace.at[deviator, EXPLOITER] == NOWHERE):
            continue
        outcome = (deviator * seats + bidder) * 2 + ending
        if tables.fixed_payoff[outcome] == tables.fixed_payoff[outcome]:
            for seat in range(seats):
                if seat != me:
                    stake *= workspace.mass[workspace.at[seat, EXPLOITER if seat == deviator else RESTRICTED]]
            for own in range(0, own_dice + 1, LANES):
                store(by_count, own, load(by_count, own) + stake * tables.fixed_payoff[outcome])
            continue
        others = _others_count(tables, workspace, deviator, count_row)
        _add_profile(tables, outcome, state, own_dice, others, stake, by_count)


@routine
def pay_out(tables: GameTables, workspace: Workspace, tally: int, out: np.ndarray, adds: bool) -> None:
    """Empty a tally into a row over the walker's hands. Unless it `adds`, the row is overwritten."""
    me, rows, left = workspace.job.seat, tables.facts.count_rows, workspace.tallied[tally]
    width, own_dice, workspace.tallied[tally] = tables.width[me], tables.dice[me], 0
    if not adds and (left == 0 or own_dice >= LANES):
        fill(out, 0, width)
    while left:
        count_row = lowest_bit(left)
        left &= left - 1
        by_count = row_at(workspace.tallies, tally * rows + count_row)
        matches, entries = row_at(tables.matches, me * rows + count_row), load(by_count, 0)
        if own_dice == 1:  # A choice of two beats a look-up, which has no single instruction in float64.
            none, one = spread(out, by_count[0]), spread(out, by_count[1])
            for hand in range(0, width, LANES):
                worth = where_equal(load(matches, hand), 0, none) + where_equal(load(matches, hand), 1, one)
                store(out, hand, load(out, hand) + worth if adds else worth)
        elif own_dice >= LANES:
            for hand in range(0, width, LANES):
                store(out, hand, load(out, hand) + look_up(by_count, load(matches, hand)))
        elif adds:
            for hand in range(0, width, LANES):
                store(out, hand, load(out, hand) + look_up_short(by_count, entries, load(matches, hand)))
        else:
            for hand in range(0, width, LANES):
                store(out, hand, look_up_short(by_count, entries, load(matches, hand)))
        store(by_count, 0, 0)
        for own in range(LANES, own_dice + 1):
            by_count[own] = 0
        adds = True


@inlined
def add_ending(tables: GameTables, workspace: Workspace, state: int, caller: int, ending: int, out: np.ndarray) -> None:
    """Add one ending's values to each of the walker's hands."""
    tally_ending(tables, workspace, state, caller, ending, as_int(SPARE_TALLY))
    pay_out(tables, workspace, as_int(SPARE_TALLY), out, as_bool(True))
