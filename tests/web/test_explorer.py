"""The offline explorer, driven in real Chromium."""

import itertools
import json
import pickle
import re

import cloudpickle
import numpy as np
import pytest
from playwright.sync_api import expect

import dudo
from dudo._cli.main import main
from dudo._game.game import deal_of
from dudo._web import offline
from dudo._web.people import likeliest_histories
from served import PHONE, advised, expect_bids, expect_figures, expect_to_fit, legal_tiles, number, press, tab_to, tile

pytestmark = pytest.mark.slow

TITLE = '</title></script><img src="x"> $data & "ours"'
SPOTS = 32
GAME = dudo.Game((2, 2), faces=4)


def write_page(folder, solution, *options):
    solution.save(folder / "solution.npz")
    assert main(["explore", "--from", str(folder), "--out", str(folder / "page.html"), *options]) == 0
    return (folder / "page.html").as_uri()


@pytest.fixture(autouse=True, scope="module")
def _few_sampled_rounds():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(offline, "_SAMPLED_ROUNDS", 20)
        yield


@pytest.fixture(scope="module")
def solution():
    return dudo.solve(GAME, iterations=100)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("explorer")


@pytest.fixture(scope="module")
def url(solution, folder):
    return write_page(folder, solution, "--title", TITLE, "--spots", str(SPOTS))


@pytest.fixture(scope="module")
def held(solution):
    return list(itertools.islice(likeliest_histories(solution.strategy), SPOTS))


@pytest.fixture(scope="module")
def line(held):
    return next(history for history in held if len(history) == 2)


def go(page, bids, hand=""):
    page.evaluate("(hash) => (location.hash = hash)", f"bids={','.join(bids)}&hand={hand}")
    expect_bids(page, bids)


def test_the_opening_shows_the_advisors_play(visit, url, solution):
    page = visit(url)
    expect_bids(page, [])
    expect(page.locator("h1")).to_have_text(TITLE)
    assert (page.title(), page.locator("img").count()) == (TITLE, 0)
    expect(page.locator("#left-out")).to_contain_text(f"{SPOTS} spots, the likeliest first. That is as many as --spots")
    expect(page.locator("#whose")).to_contain_text("all hands")

    table = dudo.Advisor(GAME, solution).table([])
    for move, share in zip(table.moves, deal_of(GAME, 0).prior @ table.probabilities, strict=True):
        if share > 0.01:
            assert number(tile(page, move).locator("small").inner_text()) == pytest.approx(100 * share, abs=0.6)
    assert legal_tiles(page) == set(GAME.legal_moves([]))

    heights = []
    for hand in (0, 1):  # 1 1, which is half as likely as 1 2
        cell = page.locator(f"#hand-{hand}")
        assert [int(die.get_attribute("aria-label")) for die in cell.locator(".die").all()] == list(table.hands[hand])
        boxes = [bar.bounding_box() for bar in cell.locator(".paint").all()]
        widest = max(box["width"] for box in boxes) / cell.locator(".mix").bounding_box()["width"]
        assert widest == pytest.approx(table.probabilities[hand].max(), abs=0.01)
        heights.append(boxes[0]["height"])
    assert heights[0] / heights[1] == pytest.approx(0.5, abs=0.02)

    look = "(each) => each.map((i) => getComputedStyle(i).backgroundColor + getComputedStyle(i).backgroundImage)"
    looks = page.locator("#legend .paint").evaluate_all(look)
    assert len(set(looks)) == len(looks) > 1
    page.locator("#legend button").first.click()
    assert set(page.locator("#hands .paint").evaluate_all(look)) == {looks[0]}


def test_stored_spots_agree_with_advise(visit, url, folder, held, capsys):
    page, ties = visit(url), 0
    for bids, hand in (held[1], "13"), (held[-1], "24"), (max(held, key=len), "44"):
        go(page, bids, hand)
        expect(page.locator("#caveat")).to_have_count(0)
        advice = advised(capsys, "--from", folder, "--hand", hand, "--bids", " ".join(bids))
        expect_figures(page, advice, 0.001)
        tied = {row["move"] for row in advice["moves"] if row["within_noise"]}
        marked = page.locator("tr:has(.tied)").evaluate_all("(rows) => rows.map((row) => row.dataset.move)")
        assert set(marked) == (tied if len(tied) > 1 else set())
        ties += len(marked)
    assert ties


def test_other_bids_borrow_an_answer_or_go_by_the_odds_and_say_so(visit, url, folder, held, capsys):
    page = visit(url)
    lent = next(history for history in held if len(history) == 2 and history[0].quantity > 1)
    go(page, ["1x2", "1x3", *lent], "13")
    expect(page.locator("#caveat")).to_have_text("Solved for similar bids")
    expect(page.locator("#values-panel")).to_contain_text(f"the answer after {' '.join(lent)}")
    for panel in "#values-panel", "#ranges-panel":
        expect(page.locator(panel)).to_contain_text(f"Given the similar bids {' '.join(lent)}")
    expect_figures(page, advised(capsys, "--from", folder, "--hand", 13, "--bids", " ".join(lent)), 0.001)

    go(page, ["1x2", "4x2"], "13")
    expect(page.locator("#caveat")).to_have_text("By the odds, not solved")


@pytest.mark.parametrize(
    ("dice", "rules", "bids"),
    [
        ((2,) * 8, 'preset = "pacos"', "5x3 3x1 6x4"),
        ((1, 1, 1), "wild_until_bid = true", "1x2 1x1 3x4"),
        ((2, 1, 2), 'preset = "perudo"\ncalza_needs_half = true\ncalza_reward = "others-lose"', "1x3 2x3 3x2"),
        ((2, 3), 'preset = "bluff"\nleast_opening = 2', "2x4 4x1"),
    ],
)
def test_no_rules_lead_to_a_dead_end(visit, tmp_path, capsys, dice, rules, bids):
    (tmp_path / "rules.toml").write_text(rules)
    game, bids = dudo.Game(dice, tmp_path / "rules.toml", faces=4), bids.split()
    page = visit(write_page(tmp_path, dudo.solve(game, iterations=2), "--spots", "1"), **PHONE)
    expect_bids(page, [])
    for made, bid in enumerate(bids):
        assert legal_tiles(page) == set(game.legal_moves(bids[:made]))
        press(tile(page, bid))
        expect_bids(page, bids[: made + 1])
    assert legal_tiles(page) == set(game.legal_moves(bids))
    expect(page.locator("#caveat")).to_have_text("By the odds, not solved")
    hand = "143"[: dice[len(bids) % len(dice)]]
    page.get_by_label("Find a hand").fill(hand)
    expect_figures(page, advised(capsys, "--from", tmp_path, "--hand", hand, "--bids", " ".join(bids), "--seconds", 0))
    expect_to_fit(page)


def test_a_picked_hand_stays_with_its_seat(visit, url, line):
    page = visit(url)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    find = page.get_by_label("Find a hand")
    expect_bids(page, [])
    find.fill("3")
    expect(page.get_by_role("alert")).to_have_count(0)  # It is still being typed.
    find.fill("31")
    press(tile(page, line[0]), touch=False)
    expect_bids(page, line[:1])
    expect(page.locator("#values-title")).to_have_text("Seat 1, all hands")
    press(tile(page, line[1]), touch=False)
    expect_bids(page, line)
    expect(find).to_have_value("13")
    expect(page.locator("#whose .die")).to_have_count(2)

    page.get_by_text("Copy link").click()
    expect(page.locator("#link")).to_have_text("Copied")
    again = visit(page.evaluate("navigator.clipboard.readText()"), **PHONE)
    expect_bids(again, line)
    expect(again.locator('#hands [aria-pressed="true"]')).to_have_attribute("id", "hand-2")

    find.fill("19")
    expect(page.get_by_role("alert")).to_have_text("That is not a hand: seat 0 holds 2 dice, each from 1 to 4.")
    expect(page.locator('.moves, #hands [aria-pressed="true"]')).to_have_count(0)
    page.go_back()
    expect_bids(page, line[:1])
    expect(find).to_have_value("")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_after_leaving_and_coming_back_the_controls_agree_with_the_grid(visit, url):
    page = visit(url)
    expect_bids(page, [])
    page.get_by_label("Order").select_option("most likely first")
    page.get_by_label("Scale").click()
    expect(page.locator(".hand").first).to_have_id("hand-1")
    expect(page.locator("#hands-panel")).not_to_contain_text("Height")
    page.goto("about:blank")
    page.go_back()
    expect_bids(page, [])
    first = page.locator(".hand").first.get_attribute("id")
    assert (page.get_by_label("Order").input_value() == "by dice") == (first == "hand-0")
    assert page.get_by_label("Scale").is_checked() == ("Height" in page.locator("#hands-panel").inner_text())


def test_a_call_ends_the_round_and_says_who_is_likely_to_lose(visit, url, folder, line, capsys):
    page = visit(url)
    go(page, line, "24")
    press(tile(page, "call"), touch=False)
    expect_bids(page, [*line, "call"])
    expect(page.locator("button.tile")).to_have_count(0)
    true = advised(capsys, "--from", folder, "--hand", 24, "--bids", " ".join(line))["bid_true"]["given_bids"]
    losing = [
        number(page.locator("#showdown li", has_text=f"Seat {seat}").locator("b").inner_text()) for seat in (0, 1)
    ]
    assert losing == pytest.approx([100 * true, 100 - 100 * true], abs=1)
    press(page.get_by_text("Take it back"), touch=False)
    expect_bids(page, line)


def test_a_wrong_link_gives_its_cause_and_keeps_the_board(visit, url):
    page = visit(url)
    for address, cause in {
        "bids=2x3,1x2": "1x2 is not legal after 2x3",
        "bids=9x9": "9x9 is not legal as an opening",
        "bids=1x2,call,2x2": "2x2 is not legal after call",
        "bids=<b>1x2</b>": "its bids should look like",
        "bids=constructor": "its bids should look like",
        "bids=1x2&hand=777": "seat 1 cannot hold",
    }.items():
        page.evaluate("(hash) => (location.hash = hash)", address)
        expect(page.locator("#warning")).to_contain_text(f"This link is wrong: {cause}")
        expect(page.locator("#board-panel")).to_be_visible()


def test_the_keyboard_alone_is_enough(visit, url):
    page = visit(url)
    expect_bids(page, [])
    tab_to(page, ".board")
    for key in ("Home", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    expect(tile(page, "2x3")).to_be_focused()
    for key, bids in ("ArrowUp", []), ("Enter", ["1x3"]), ("[", []), ("]", ["1x3"]):
        page.keyboard.press(key)
        expect_bids(page, bids)
    expect(page.locator(".board :focus")).to_have_count(1)

    tab_to(page, "#hands")
    for key in ("Home", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator('#hands [aria-pressed="true"]:focus')).to_have_attribute("id", "hand-1")
    page.keyboard.press("Escape")
    expect(page.locator("#values-title")).to_have_text("Seat 1, all hands")


@pytest.mark.parametrize(("width", "height"), [(390, 844), (844, 390)])
def test_a_phone_either_way_up(visit, url, line, width, height):
    page = visit(url, **PHONE | {"viewport": {"width": width, "height": height}})
    expect_bids(page, [])
    box = tile(page, line[0]).bounding_box()
    assert min(box["width"], box["height"]) >= 44
    assert page.locator(".moves").bounding_box()["y"] < 844
    page.locator("#hand-9").tap()
    expect(page.locator(".moves tbody tr").first).to_be_in_viewport()
    page.get_by_label("Find a hand").tap()  # which fails if anything covers it
    expect(page.get_by_text("is the value given up against the best move listed")).to_be_visible()
    expect_to_fit(page)


def test_a_table_of_a_match_has_the_matchs_values(visit, tmp_path, capsys):
    dudo.solve_match(dudo.Game((1, 1, 1), faces=2), target=0.05).save(tmp_path / "match.npz")
    source, path = tmp_path / "match.npz", tmp_path / "page.html"
    assert main(["explore", "--from", str(source), "--out", str(path), "--spots", "1"]) == 0
    page = visit(f"{path.as_uri()}#hand=2")
    expect_figures(page, advised(capsys, "--from", source, "--hand", 2), 0.001)
    expect(page.locator("#values-panel")).to_contain_text("Values are chances of winning the match")


def spots_in(path):
    return json.loads(re.search('type="application/json">(.*?)</script>', path.read_text())[1])["spots"]


@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_a_duel_comes_from_the_tablebase(visit, tmp_path, capsys, monkeypatch, rules):
    monkeypatch.setenv("DUDO_CACHE_DIR", str(tmp_path / "cache"))
    path, game = tmp_path / "page.html", ["--dice", "2,1", "--rules", rules]
    assert main(["explore", *game, "--out", str(path), "--spots", "3"]) == 0
    assert not (tmp_path / "cache" / "rounds").exists()
    page = visit(f"{path.as_uri()}#hand=25")
    exploitability = dudo.tablebase(dudo.Game((2, 1), rules)).exploitability
    expect(page.locator("header")).to_contain_text(f"Exploitability {exploitability:.2g}")
    expect_figures(page, advised(capsys, *game, "--hand", 25), 0.001)


def test_the_page_is_the_same_with_more_workers(solution, folder, url, tmp_path, monkeypatch):
    def each_in_its_own_copy(work, jobs, workers, in_processes):
        return ((job, pickle.loads(cloudpickle.dumps(work))(job)) for job in range(jobs))

    monkeypatch.setattr(offline, "share_out", each_in_its_own_copy)
    write_page(tmp_path, solution, "--spots", str(SPOTS))
    assert list(spots_in(tmp_path / "page.html").items()) == list(spots_in(folder / "page.html").items())


def test_every_form_of_strategy_file_is_taken(tmp_path):
    game = ["--dice", "1,1", "--faces", "3"]
    assert main(["solve", *game, "--iterations", "50", "--out", str(tmp_path)]) == 0
    dudo.load(tmp_path).save(tmp_path / "small.npz", compact=True)
    for name in "solution.npz", "small.npz", "strategy.json", "strategy.csv":
        path = tmp_path / f"{name}.html"
        assert main(["explore", "--from", str(tmp_path / name), "--out", str(path), "--spots", "2"]) == 0
        assert len(spots_in(path)) == 2 and "1v1, dudo rules, 3 faces" in path.read_text()


def test_the_footer_names_what_ended_the_spots(solution, tmp_path, monkeypatch):
    def holds(solution, seconds=None):
        advisor = dudo.Advisor(solution.game, solution)
        return offline.write_explorer(advisor, tmp_path / "page.html", None, 1000, seconds, None, None)

    whole = holds(dudo.solve(dudo.Game((1, 1), faces=2), iterations=20))
    assert "Any other comes up less than once in 10,000 rounds" in whole and "100% of turns" in whole
    assert "1 spot, the likeliest first. That is as many as could be solved in 0 s" in holds(solution, seconds=0)
    monkeypatch.setattr(offline, "MOST_BYTES", offline._PAGE_BYTES + 3000)
    assert "No more fit in" in holds(solution)


def test_spots_are_chosen_along_the_lines_that_people_bid():
    game = dudo.Game((5, 5))
    held = set(itertools.islice(likeliest_histories(dudo.solve(game, iterations=2).strategy), 400))
    assert {(opening,) for opening in game.legal_moves([])[:15]} <= held
    assert {("2x3", "3x3"), ("2x3", "3x3", "4x3")} <= held
    assert np.max([len(history) for history in held]) >= 4


@pytest.mark.parametrize(
    ("option", "cause"),
    [(["--out", "solution.npz"], ".html"), (["--spots", "0"], "--spots")],
)
def test_bad_options_get_one_line(tmp_path, capsys, option, cause):
    assert main(["explore", "--from", str(tmp_path), *option]) == 2
    assert cause in capsys.readouterr().err
