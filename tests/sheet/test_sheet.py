"""The printable sheet: its words describe the policy that is measured, and its figures are that policy's."""

import re
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import dudo
import reference
from benchmarks.people import Opponent, round_payoff
from browser import chromium
from dudo._cli.main import main
from dudo._game.notation import parse_move
from dudo._opponents.style import STYLES
from dudo._sheet.fit import fit_sheet, sheet_with_needs
from dudo._sheet.measure import Estimate, Results, measure, play_informed
from dudo._sheet.page import sheet_html, sheet_text
from dudo._sheet.trial import deal_hands
from dudo._sheet.words import sheet_sections
from small_games import game_of, name_of

ROUNDS = [
    *(reference.Round((2, 1), preset, 3) for preset in reference.PRESETS),
    reference.Round((2, 2), "pacos", 4),
    reference.Round((1, 1), "dudo"),
    reference.Round((2, 2), "dudo", 3, house=(("wild_until_bid", True), ("least_opening", 2))),
    reference.Round((1, 1), "plain", 2, house=(("least_opening", 100),)),
    reference.Round((2, 1, 1), "perudo", 2),
    reference.Round((1, 2, 1), "perudo", 3, True, (("palifico_change_face", "one-die"),)),
]
SOME_RESULTS = Results(Estimate(0.1, 0.001, 1000), 0.7, 0.6, informed_wins=Estimate(0.2, 0.01, 100))


@cache
def fitted(game):
    return fit_sheet(game, laps=200)


def read_sheet(round_, sections, hand, bids):
    """What a person does who has the printed words, and knows which bids are legal."""
    _, opening, calling, raising, *_ = sections
    wild = round_.wild
    wild_is_off = "while they are wild" in calling.text and any(face == wild for _, face in bids)

    def held(face):
        return sum(die == face or (die == wild and not wild_is_off) for die in hand)

    if not bids:
        best = max((face for face in range(1, round_.faces + 1) if face != wild), key=lambda face: (held(face), face))
        cells = {row[0]: row[opening.grid[0].index(str(held(best)))] for row in opening.grid[1:]}
        return reference.untext(cells[f"{best}s"]) if f"{best}s" in cells else (int(cells["Bid this many"]), best)

    quantity, face = bids[-1]
    rows = [row for row in calling.grid[1:] if re.match(f"With {len(hand)} |(?!With)", row[0])]
    (row,) = [row for row in rows if ("bid on" in row[0]) == (face == wild or wild_is_off)]
    cell = row[calling.grid[0].index(str(held(face)))]
    if cell != "–" and quantity >= int(cell):
        return "call"

    def rank(bid):
        needs = max(bid[0] - held(bid[1]) - ("one more" in raising.text and bid[1] == face), 0)
        return needs * (2 if "Double" in raising.text and bid[1] == wild else 1), bid[1] == wild, -bid[1], bid[0]

    raises = [move for move in round_.moves(bids) if not isinstance(move, str)]
    unseen = sum(round_.dice) - len(hand)
    return min((bid for bid in raises if bid[0] - held(bid[1]) <= unseen), key=rank, default="call")


@pytest.mark.parametrize("round_", ROUNDS, ids=name_of)
@pytest.mark.parametrize("trusts_bidder", [False, True])
def test_the_printed_words_are_the_measured_policy_and_always_legal(round_, trusts_bidder):
    sheet = replace(fitted(game_of(round_)), trusts_bidder=trusts_bidder)
    sections = sheet_sections(sheet, SOME_RESULTS)
    waiting = [()]
    while waiting:
        bids = waiting.pop()
        table, legal = sheet.table([reference.text(bid) for bid in bids]), round_.moves(bids)
        for hand, row in zip(table.hands, table.probabilities, strict=True):
            move = read_sheet(round_, sections, hand, bids)
            assert move in legal and row[table.moves.index(reference.text(move))] == 1, (hand, bids)
        waiting += [(*bids, move) for move in legal if len(bids) < 3 and not isinstance(move, str)]


@pytest.mark.parametrize("round_", [*ROUNDS, reference.Round((5, 5), "pacos")], ids=name_of)
def test_the_example_follows_the_rules_and_the_steps(round_):
    sections = sheet_sections(fitted(game_of(round_)), SOME_RESULTS)
    example = sections[4]
    standing, dice = re.match(r"The bid is (.+), and your dice are ([\d ]+)\.", example.text).groups()
    bids, hand = (reference.untext(parse_move(standing)),), tuple(map(int, dice.split()))
    said = re.search(r"So (?:raise: bid )?(.+?)\.", example.text)[1]
    assert bids[0] in round_.moves(())
    assert reference.untext(parse_move(said)) == read_sheet(round_, sections, hand, bids)
    for face, lowest in list(zip(*example.grid[:2], strict=True))[1:]:
        allowed = [move[0] for move in round_.moves(bids) if move[1:] == (int(face[:-1]),)]
        assert lowest == str(min(allowed, default="–"))
    if example.grid:
        rows = {label: cells for label, *cells in example.grid}
        assert ("Less the bidder's die" in rows) == ("one more" in sections[3].text)
        for face, lowest, *less, needs in list(zip(*example.grid, strict=True))[1:]:
            if needs.isdigit():
                rest = max(int(lowest) - sum(int(each or 0) for each in less), 0)
                assert int(needs) == rest * (2 if face == f"{round_.wild}s" else 1)


@pytest.mark.parametrize("rules", ["dudo", "pacos", "plain"])
@pytest.mark.parametrize("dice", [(1, 1), (2, 1), (1, 3), (1, 1, 1)], ids=str)
def test_a_sheet_never_makes_a_bid_that_the_hand_disproves(rules, dice):
    game = dudo.Game(dice, rules)
    sheet, bids = fitted(game), [[move] for move in game.legal_moves()]
    for history in [[], *bids, *([*first, move] for first in bids[::5] for move in game.legal_moves(first)[:-1])]:
        table = sheet.table(history)
        for hand, row in zip(table.hands, table.probabilities, strict=True):
            if (move := table.moves[row.argmax()]).is_bid:
                held = sum(die == move.face or (die == 1 and rules != "plain") for die in hand)
                assert move.quantity <= held + sum(dice) - len(hand), (hand, history)


@pytest.mark.parametrize("round_", [reference.Round((4, 3), "dudo"), reference.Round((3, 3), "pacos")], ids=name_of)
def test_a_duels_sheet_opens_as_the_tablebase_does_and_says_where_it_is_simpler(round_):
    game = game_of(round_)
    sheet, perfect = fitted(game), dudo.tablebase(game).strategy.table()
    ours = sheet.table()
    same = _shared_openings(ours, perfect) @ game.prior(0)
    unfitted = sheet_with_needs(game, dict.fromkeys(game.dice, np.array([0, 3, 2])), True)
    assert same > 0.3 and same > _shared_openings(unfitted.table(), perfect) @ game.prior(0)
    sections = sheet_sections(sheet, SOME_RESULTS)
    printed = [reference.text(read_sheet(round_, sections, hand, ())) for hand in ours.hands]
    assert printed == [ours.moves[column] for column in ours.probabilities.argmax(axis=1)]
    assert "simpler" in sections[-2].heading


def _shared_openings(ours, perfect):
    """For each hand, how often `perfect` makes the one move of `ours`."""
    shares = [dict(zip(perfect.moves, row, strict=True)) for row in perfect.probabilities]
    return np.array(
        [each.get(ours.moves[row.argmax()], 0) for each, row in zip(shares, ours.probabilities, strict=True)]
    )


def test_the_page_says_what_is_legal_in_its_own_round():
    def rules_of(game):
        return sheet_sections(fitted(game), SOME_RESULTS)[0].text

    assert "Neither may go down" in rules_of(game_of(ROUNDS[1]))
    assert "three 6s, then two 1s, then five 6s" in rules_of(dudo.Game((3, 2, 1)))
    assert "three 4s, then two 1s, then four 4s" in rules_of(dudo.Game((2, 2), "pacos", 4))
    assert "The winner of the call opens" in sheet_sections(fitted(dudo.Game((2, 1), "bluff", 3)), SOME_RESULTS)[5].text
    palifico = rules_of(dudo.Game((1, 1, 1), "perudo", 2, palifico=True))
    assert "cannot change" in palifico and "are wild:" not in palifico and "higher face" not in palifico


@pytest.mark.parametrize("dice", [(5, 5, 5), (5,) * 6, (3, 2, 1)])
def test_more_matching_dice_never_call_sooner_and_open_higher(dice):
    _, opening, calling, *_ = sheet_sections(fitted(dudo.Game(dice)), SOME_RESULTS)
    for row in (*opening.grid[1:], *calling.grid[1:]):
        numbers = [int(cell) for cell in row[1:] if cell.isdigit()]
        assert numbers == sorted(set(numbers)) and len(numbers) > 1
    assert all(int(cell) > held for row in calling.grid[1:] for held, cell in enumerate(row[1:]) if cell.isdigit())


@pytest.mark.parametrize("game", [dudo.Game((2, 1), "bluff", 3), dudo.Game((1, 1, 1), "pacos", 3)], ids=repr)
def test_the_figures_are_what_evaluate_measures(game):
    sheet, seats = fitted(game), range(game.seats)
    results = measure(sheet, rounds=60_000)

    def wins(seat, styles):
        return dudo.evaluate(game, [*styles[:seat], sheet, *styles[seat:]], head_to_head=True).values[seat]

    tables = [
        [list(STYLES.values())[each] for each in styles] for styles in np.ndindex((len(STYLES),) * (game.seats - 1))
    ]
    exact = np.mean([wins(seat, styles) for seat in seats for styles in tables])
    assert abs(results.wins.mean - exact) < 4 * results.wins.error < 0.025
    if game.seats == 3:  # One of the three loses a die, and that costs 1.5 against the others.
        assert results.keeps_dice == pytest.approx((exact + 1) / 1.5, abs=0.01)
        assert results.keeps_dice + 2 * results.others_keep_dice == pytest.approx(2)
    assert results.is_exact and results.exploitability == pytest.approx(dudo.evaluate(game, sheet).exploitability)


def test_a_bound_is_called_a_bound():
    sheet = fitted(dudo.Game((2, 2), "pacos", 4))
    results = measure(sheet, rounds=100, queries=100)
    assert not results.is_exact and 0 < results.exploitability <= dudo.evaluate(sheet.game, sheet).exploitability
    assert sheet_sections(sheet, results)[-1].grid[-1][1].startswith("at least +")


def test_a_player_who_knows_the_sheet_wins_something_and_no_more_than_a_best_response():
    game, rng = dudo.Game((2, 1, 1), faces=3), np.random.default_rng(0)
    sheet = fitted(game)
    won = np.mean([play_informed(sheet, n % 3, hands) for n, hands in enumerate(deal_hands(game, 600, rng).T)])
    assert 0.05 < won < dudo.evaluate(game, sheet).exploitability + 0.05


@pytest.mark.slow
def test_it_wins_from_people_that_it_was_not_fitted_to():
    game = dudo.Game((5, 5, 5))
    payoffs = [round_payoff(game, fitted(game), Opponent(game, name), 150)[0] for name in ("timid", "creeper")]
    assert np.mean(payoffs) > 0.03


def test_no_figure_is_a_negative_zero():
    results = Results(Estimate(-1e-9, 0.0, 100), 0.5, 0.5, -1e-17, True)
    text = sheet_text("", "", sheet_sections(fitted(game_of(ROUNDS[0])), results))
    assert text.count("+0.00") == 2 and not re.search("[-−]0", text)


@pytest.mark.slow
def test_every_way_to_ask_writes_the_same_sheet(tmp_path, capsys):
    dudo.solve(dudo.Game((1, 1), "pacos", 3), iterations=1).save(tmp_path / "solution.npz")
    source, title = ["--from", str(tmp_path)], ["--title", "<i>Ours</i>"]
    assert main(["sheet", *source, *title, "--out", str(tmp_path / "a.html")]) == 0
    assert re.search(r"this sheet won \d+ rounds\sin\s100", capsys.readouterr().out)
    assert main(["table", *source, *title, "--sheet", str(tmp_path / "b.html")]) == 0
    game = ["--dice", "1,1", "--rules", "pacos", "--faces", "3"]
    assert main(["sheet", *game, *title, "--out", str(tmp_path / "c.html")]) == 0
    dudo.write_strategy(dudo.load(tmp_path).strategy, tmp_path / "alone.json")
    assert main(["sheet", "--from", str(tmp_path / "alone.json"), *title, "--out", str(tmp_path / "d.html")]) == 0
    (page,) = {(tmp_path / f"{name}.html").read_text(encoding="utf-8") for name in "abcd"}
    assert "<h1>&lt;i&gt;Ours&lt;/i&gt;</h1>" in page
    assert main(["sheet", *source, "--rules", "dudo"]) != 0
    assert "--from already names the rules" in capsys.readouterr().err


@pytest.mark.slow
def test_a_full_tables_sheet_reports_progress_and_needs_no_numba():
    code = (
        "import sys, dudo; from dudo._sheet import fit, measure; news = [];"
        "sheet = fit.fit_sheet(dudo.Game((2, 2, 2)), 50, news.append);"
        "measure.measure(sheet, 30, progress=news.append);"
        "assert len(set(news)) == 2 and 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_too_many_dice_are_refused():
    with pytest.raises(dudo.DudoError, match="room for 8 dice"):
        fit_sheet(dudo.Game((9, 1), faces=2))


@pytest.mark.slow
def test_the_largest_sheets_fit_a_phone_and_print_on_one_page():
    wordy = dudo.Rules.preset("pacos", wild_until_bid=True, least_opening=2, calza=True, loss="difference")
    games = [dudo.Game((5, 5)), dudo.Game((8, 7, 6, 5, 4, 3, 2, 1), wordy), dudo.Game((8, 1), faces=5)]
    games.append(dudo.Game((2, 1, 3), faces=20))
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 800})
        for game in games:
            needs = {dice: np.array([0, *[min(sum(game.dice) - dice + 1, 12)] * 2]) for dice in game.dice}
            sheet, results = sheet_with_needs(game, needs, True), SOME_RESULTS
            if game.dice == (5, 5):  # as from the tablebase, with a row of openings for each face
                sheet = replace(sheet, openings=np.full_like(sheet.openings, 17))
            sections = sheet_sections(sheet, results)
            page.set_content(sheet_html("A long title " * 40, "subtitle", sections))
            for paper in ("A4", "Letter"):
                assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1, (game, paper)
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, game
