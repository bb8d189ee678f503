"""`dudo advise` and `dudo cache`."""

import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

import dudo
from dudo._cli.main import main
from dudo._storage import cache

OPENING = ["advise", "--dice", "1v1", "--faces", "3", "--hand", "2"]
LAST_BID = [*OPENING, "--last-bids", "one 3"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DUDO_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        printed = capsys.readouterr()
        assert printed.err == ""
        return printed.out

    return run


def test_words_repeat_the_question_and_give_the_reasons(run):
    printed = run("advise", "--dice", "5,4,5", "--rules", "pacos", "--hand", 6, 5, 5, 2, 1,
                  "--bids", "Two 3’s, four fives", "--seconds", 0)  # fmt: skip
    for expected in ("pacos rules", "You hold 1 2 5 5 6", "Seat 0 said two 3s", "Seat 1 said four 5s", "Source: odds"):
        assert expected in printed
    assert f"{1 - (2 / 3) ** 9:.0%} from your dice alone" in printed


def test_json_is_what_python_returns(run):
    assert json.loads(run(*OPENING, "--json")) == dudo.advise(dudo.Game((1, 1), faces=3), [2])


def test_a_saved_solution_names_the_game(run, tmp_path, folder, capsys):
    dudo.solve(dudo.Game((1, 1), "pacos", 3), target=1e-3).save(tmp_path / "solution.npz")
    advice = json.loads(run("advise", "--from", tmp_path, "--hand", 2, "--json"))
    assert (advice["source"], advice["rules"], advice["faces"]) == ("solved", "pacos", 3)
    assert not folder.exists()
    assert main(["advise", "--from", str(tmp_path), "--hand", "2", "--rules", "dudo"]) == 2
    assert capsys.readouterr().err == "dudo: the solution was made for the pacos rules, not the dudo rules\n"


@pytest.mark.slow
@pytest.mark.parametrize("question", [OPENING, LAST_BID, [*OPENING, "--seconds", "0"]])
def test_a_kept_answer_needs_no_numba(run, question):
    question = [*question, "--seed", "1"]
    first = run(*question)
    script = f"import sys; from dudo._cli.main import main; main({question}); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == first


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_a_main_line_of_the_tablebase_needs_no_numba_no_cache_and_not_the_whole_table(rules, folder):
    script = f"""
import sys, dudo
from dudo._storage.compact import PackedPolicy
PackedPolicy.whole = None
advisor, bids = dudo.Advisor(game := dudo.Game((5, 5), {rules!r})), []
while len(bids) < 3:
    assert dudo.advise(game, "13356", bids).source == "solved"
    table = advisor.table(bids)
    shares = table.ranges[len(bids) % 2] @ table.probabilities
    bids.append(max(zip(shares, table.moves), key=lambda pair: (pair[1].is_bid, pair[0]))[1])
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not folder.exists()


def test_a_seed_repeats_the_draw_and_adds_it_to_the_json(run, monkeypatch):
    game = dudo.Game((1, 1))
    advice = min((dudo.advise(game, hand) for hand in game.hands(0)), key=lambda each: each.moves[0].probability)
    question = "advise", "--dice", "1,1", "--hand", *advice.hand
    for seed in range(4):
        assert json.loads(run(*question, "--json", "--seed", seed)) == advice | {"drawn": advice.draw(seed)}
        assert run(*question, "--seed", seed) == advice.describe(advice.draw(seed)) + "\n"

    def replies(lines, *options):
        monkeypatch.setattr(sys, "stdin", io.StringIO(lines))
        return [json.loads(line).get("drawn") for line in run(*question, "--stdin", *options).splitlines()]

    assert replies('{}\n{"seed": 3}\n') == [None, advice.draw(3)]
    assert len(set(replies("{}\n" * 40, "--seed", 0))) > 1  # or a bot would always play one move of a mix


@pytest.mark.parametrize("question", [OPENING, LAST_BID])
@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_entry_is_solved_again(run, folder, question, damage):
    first = run(*question, "--json")
    (entry,) = folder.glob("*/*.npz")
    whole = entry.read_bytes()
    middle = len(whole) // 2
    entry.write_bytes(whole[:middle] + (b"\xff" * 300 + whole[middle + 300 :] if damage == "flipped" else b""))
    assert ("damaged (" in run("cache")) == (question == OPENING)
    assert run(*question, "--json") == first
    assert b"\xff" * 300 not in entry.read_bytes()
    assert "damaged (" not in run("cache")


def test_advice_comes_without_a_usable_cache_folder(run, folder):
    folder.write_text("a file is in the way")
    assert "Source: solved" in run(*OPENING)
    assert "Source: re-solved" in run(*LAST_BID)


@pytest.mark.slow
def test_whoever_asks_second_waits_for_the_first(tmp_path):
    made = []

    def read(path):
        if not path.exists():
            raise dudo.DudoError("missing")
        return path.read_text()

    def make():
        made.append(subprocess.run([sys.executable, "-c", "pass"], check=True))  # slow, and lets other threads run
        return "entry"

    def ask(_):
        return cache.fetch(tmp_path / "entry", read, make, lambda entry, path: path.write_text(entry))

    with ThreadPoolExecutor(2) as pool:
        assert "entry" in list(pool.map(ask, range(2)))
    assert len(made) == 1


def test_nobody_waits_for_ever_for_a_process_that_is_stuck(tmp_path, monkeypatch):
    def read(path):
        raise dudo.DudoError("missing")

    monkeypatch.setattr(cache, "_SILENT_SECONDS", 0.01)
    monkeypatch.setattr(cache, "_PATIENT_SECONDS", 0.01)
    with FileLock(tmp_path / ".entry.lock"), pytest.warns(RuntimeWarning) as said:
        assert cache.fetch(tmp_path / "entry", read, lambda: "mine", lambda entry, path: None) == "mine"
    waiting, giving_up = (str(each.message) for each in said)
    assert "waiting" in waiting
    assert "solving here" in giving_up


def test_cache_lists_and_clears_only_its_own_files(run, folder):
    assert "empty" in run("cache")
    run(*OPENING)
    run(*LAST_BID)
    (folder / "rounds" / "mine.npz").write_text("keep me")
    (folder / "rounds" / ".2v2-0123456789abcdef.npz.0123456789ab.partial").write_text("from a killed writer")
    listed = json.loads(run("cache", "--json"))
    assert [(entry["dice"], entry["faces"]) for entry in listed["rounds"]] == [([1, 1], 3)]
    assert listed["spots"]["count"] == 1
    assert "dice 1,1, dudo, 3 faces" in run("cache", "list")
    assert "removed: 2" in run("cache", "clear")
    assert [path.name for path in folder.glob("*/*")] == ["mine.npz"]


def test_only_the_newest_spots_are_kept(run, monkeypatch):
    monkeypatch.setattr("dudo._storage.cache._MOST_ENTRIES", 2)
    for bid in ("1x2", "1x3", "2x2", "2x3"):
        run(*OPENING, "--last-bids", bid)
    assert len(cache.entries(cache.SPOTS)) == 2


def test_against_risk_and_move_reach_the_advisor(run):
    options = ["--against", "me,bluffs=0+calls=0.6", "--risk", 0.05, "--move", "two 3s"]
    advice = json.loads(run(*OPENING, *options, "--json"))
    against = ["people", dudo.Style(bluffs=0, calls=0.6)]
    assert advice == dudo.advise(dudo.Game((1, 1), faces=3), [2], against=against, risk=0.05, move="2x3")
    assert advice["against"] == [None, "bluffs=0+calls=0.6+stays=0.25"]
    assert 0.05 < advice["worst_case"] < 0.053
    assert "two 3s (2x3)" in run(*OPENING, *options)


def test_stdin_skips_a_huge_line_without_holding_it(run, monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(b"[" * 1_000_000 + b'\n{"players": 3, "hand": 13356}'))
    )
    refused, answered = map(json.loads, run("advise", "--stdin", "--seconds", 0).splitlines())
    assert "too long" in refused["error"]
    assert answered["dice"] == [5, 5, 5]


def test_stdin_answers_every_line(run, monkeypatch):
    lines = [
        b'{"id": 1, "hand": [3, 4], "bids": ["1x2", "2x4"]}',
        b"not JSON",
        b"\xff\xfe\xfd",
        b"",
        b"[1]",
        b'{"id": "short", "hand": [3]}',
        b'{"hand": "34", "bidz": "1x2"}',
        b'{"hand": "34", "bids": 7}',
        b'{"hand": "34", "dice": {"a": 1}, "rules": [], "faces": "six"}',
        b'{"hand": "34", "seconds": "long"}',
        b'{"hand": "34", "seconds": 1' + b"0" * 400 + b"}",
        b'{"hand": "34", "risk": 1' + b"0" * 400 + b"}",
        b'{"hand": "34", "seed": "x"}',
        b"{}",
        b'{"dice": "1v1", "rules": "pacos", "hand": "6", "last_bids": "one ace"}',
    ]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\n".join(lines))))
    replies = [json.loads(line) for line in run("advise", "--stdin", "--dice", "2,2", "--seconds", 0).splitlines()]
    assert ["error" in reply for reply in replies] == [False, *[True] * (len(lines) - 2), False]
    assert (replies[0]["id"], replies[0]["bid_true"]["own_dice"]) == (1, pytest.approx(5 / 9))
    assert replies[5] == {"id": "short", "error": "the hand 3 has 1 die, but seat 0 holds 2 dice"}
    assert replies[-1]["rules"] == "pacos"


def test_stdin_learns_from_finished_rounds_by_name(run, monkeypatch):
    question = {"hand": "13356", "bids": "4x3 5x3", "names": ["Ana", "Ben", "Me"]}
    finished = {"bids": "4x3 call", "hands": ["13356", "12346", None], "names": ["Ana", "Ben", "Me"]}
    unnamed, misdealt = finished | {"names": None}, finished | {"hands": ["1", None, None]}
    lines = [question, unnamed, misdealt, question, *[finished] * 4, question, question | {"names": None}]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(map(json.dumps, lines))))
    first, *refused, second, _, _, _, learned, third, of_strangers = map(
        json.loads, run("advise", "--stdin", "--players", 3, "--for-match").splitlines()
    )
    assert [list(reply) for reply in refused] == [["error"]] * 2
    assert first == second == of_strangers
    assert first["payoff"] == "match"
    assert dudo.Style(learned["styles"]["Ben"]).calls > dudo.Style().calls + 0.04
    assert third["against"] == [learned["styles"]["Ana"], learned["styles"]["Ben"], None]
