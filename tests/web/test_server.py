"""The server's guards and limits, and its answers apart from the page."""

import json
import re
import signal
import socket
import subprocess
import sys
import threading
import urllib.request
from types import SimpleNamespace

import psutil
import pytest
import segno
from starlette.requests import Request

import dudo
from dudo._cli.main import main
from dudo._play.notes import parse_notes
from dudo._web import jobs
from dudo._web.access import access_to
from dudo._web.answers import ROUTES
from dudo._web.people import KINDS, deal_spot
from dudo._web.questions import MOST_BYTES
from served import Served

pytestmark = pytest.mark.slow

GAME = {"dice": [1, 1, 1], "rules": {"preset": "dudo"}, "faces": 3, "palifico": False}
ADVICE = {"game": GAME, "against": "people", "risk": 0, "bids": ["1x2"], "hand": [2]}
REVIEW = {"notes": "players: A 1, B 1\nA: one 2", "start": GAME, "against": "people", "styles": {}, "risk": 0}


def test_only_its_own_page_is_answered(server):
    own = server.url.rstrip("/")
    assert own.startswith("http://127.0.0.1:")
    assert server.send("/")[0] == server.send("/api/tables", {"game": GAME}, {"Origin": own})[0] == 200
    assert server.send("/", headers={"Host": "elsewhere.example"})[0] == 400
    for origin in "http://elsewhere.example", "http://127.0.0.1:1", "null":
        assert server.send("/api/tables", {"game": GAME}, {"Origin": origin})[0] == 403
    assert server.send("/static/page.html")[0] == server.send("/api/other", {})[0] == 404


def test_another_host_needs_the_token_for_every_request():
    with Served("localhost") as served, Served("localhost") as other:
        for path, body in ("/", None), ("/api/tables", {"game": GAME}):
            assert served.send(f"{path}?token={served.access.token}", body)[0] == 200
            for query in "", "?token=", "?token=%C3%A9", f"?token={other.access.token}":
                status, text = served.send(path + query, body)
                assert status == 403 and "QR code" in text and ('name="viewport"' in text) == (path == "/")
        assert served.send("/api/kept", {"known": {}})[0] == served.send("/api/keep", {})[0] == 403
        status, text = served.send("/", headers={"Host": "elsewhere.example"})
        assert status == 400 and "QR code" in text


def test_listening_everywhere_prints_the_machines_addresses(monkeypatch):
    cards = {
        name: [SimpleNamespace(family=socket.AF_INET, address=at)]
        for name, at in [("lo", "127.0.0.1"), ("wifi", "192.0.2.7")]
    }
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: cards)
    access = access_to("0.0.0.0", "0.0.0.0", 8765, lambda: "secret")
    assert access.links[0] == "http://192.0.2.7:8765/?token=secret"
    for host, is_refused in (b"192.0.2.7:8765", False), (b"192.0.2.8:8765", True):
        request = Request({"type": "http", "headers": [(b"host", host)], "query_string": b"token=secret"})
        assert bool(access.refusal(request)) == is_refused


def test_a_request_cannot_name_a_file_or_a_module(server, tmp_path):
    (rules := tmp_path / "rules.toml").write_text('preset = "pacos"')
    (bot := tmp_path / "bot.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert server.ask("advice", ADVICE)[0] == server.ask("review", REVIEW)[0] == 200
    for route, question in [
        ("advice", ADVICE | {"game": GAME | {"rules": str(rules)}}),
        ("advice", ADVICE | {"game": GAME | {"rules": {"preset": str(rules)}}}),
        ("advice", ADVICE | {"against": f"{bot}:play"}),
        ("advice", ADVICE | {"against": ["people", f"{bot}:play", "people"]}),
        ("review", REVIEW | {"notes": f"rules: {rules}\n{REVIEW['notes']}"}),
        ("review", REVIEW | {"styles": {"B": f"{bot}:play"}}),
    ]:
        assert server.ask(route, question)[0] == 400
    (tmp_path / "notes.txt").write_text("players: A 1, B 1\nA: one 2")
    status, text = server.ask("review", REVIEW | {"notes": str(tmp_path / "notes.txt")})
    assert status == 400 and "name no players" in text
    assert not (tmp_path / "ran").exists()


def test_size_and_work_have_limits(server):
    assert server.send("/api/review", b"", {"Content-Length": str(MOST_BYTES + 1)})[0] == 413
    for game, cause in [({"dice": [5, 5], "faces": 20}, "42,504 hands"), ({"dice": [4] * 8, "faces": 16}, "512")]:
        status, text = server.ask("advice", ADVICE | {"game": GAME | game})
        assert status == 400 and cause in text
    assert "80 rounds" in server.ask("review", REVIEW | {"notes": "players: A 1, B 1\nA: one 2\nB: call\n" * 81})[1]
    assert "hands" in server.ask("review", REVIEW | {"notes": "faces: 20\nplayers: A 5, B 5\nA: one 2"})[1]


def test_a_wrong_question_gets_one_line(server):
    position = json.loads(server.ask("start", {"dice": [1, 1, 1], "opener": 0, "start": GAME})[1])
    played = {"position": position, "moves": ["1x2", "call"], "hands": {"1": [2]}}
    questions = {
        "advice": ADVICE | {"move": "call"},
        "deal": {"game": GAME, "kind": "close", "seed": 1},
        "start": {"dice": [1, 1, 1], "opener": 0, "start": GAME},
        "leave": {"position": position, "chair": 1},
        "ahead": {"position": position},
        "keep": {"name": "styles", "record": {"revision": "first", "value": {}}},
        "outcomes": played | {"caller": 2, "changes": [-1, 0, 0]},
        "notes": {"names": ["A", "B", "C"], "rounds": [played]},
        "learn": {"names": ["A", "B", "C"], "rounds": [played], "known": dudo.Agent().to_dict()},
    }
    for route, question in questions.items():
        assert server.ask(route, question)[0] == 200
        for field in question:
            for wrong in "\ud800", -1.5, [[]], [-1], {"1": [9]}:
                status, text = server.ask(route, question | {field: wrong})
                assert status == 400 and "\n" not in text, (route, field, wrong)
    for body in b"", b"[]", b"\xff", b"[" * 50_000:
        assert server.send("/api/tables", body)[0] == 400


def test_a_solve_holds_up_nobody_else(server, monkeypatch):
    solved, started = threading.Event(), []

    def slow(question, report):
        report("Solving this table")
        started.append(question)
        return solved.wait()

    stored = server.ask("advice", ADVICE)
    monkeypatch.setitem(ROUTES, "ready", slow)
    monkeypatch.setattr("dudo._web.server._WAIT_SECONDS", 0.05)
    try:
        for table in range(jobs.MOST_LONG_JOBS):
            while "Solving this table" not in server.send("/api/ready", {"table": table})[1]:
                pass
        assert server.ask("ready", {"table": "one too many"})[0] == 503
        assert server.send("/")[0] == 200
        assert server.ask("advice", ADVICE) == stored
    finally:
        solved.set()
    assert server.ask("ready", {"table": 0}) == (200, "true")
    assert len(started) == jobs.MOST_LONG_JOBS  # Asking again started nothing new.


def test_a_duel_that_must_be_solved_counts_as_long_work_from_its_start(server, monkeypatch):
    solved = threading.Event()
    monkeypatch.setattr(dudo.Advisor, "table", lambda *_: solved.wait())  # which reports no progress
    duels = [ADVICE | {"game": GAME | {"dice": [1, 1], "faces": faces}} for faces in (11, 12, 13)]
    try:
        replies = [server.send("/api/ready", duel, {"Prefer": "respond-async"})[0] for duel in duels]
    finally:
        solved.set()
    assert replies == [202, 202, 503]
    assert [server.ask("ready", duel)[0] for duel in duels] == [200] * 3


def test_a_correction_remembers_who_has_had_palifico(server):
    table = {"dice": [2, 2, 2], "opener": 0, "start": GAME | {"dice": [2, 2, 2], "rules": {"preset": "perudo"}}}
    before = json.loads(server.ask("start", table)[1]) | {"had_palifico": [1]}
    after = json.loads(server.ask("start", table | {"dice": [2, 2, 1], "corrects": before, "palifico": True})[1])
    assert (after["had_palifico"], after["palifico"], after["game"]["palifico"]) == ([1, 2], True, True)


def test_only_so_many_jobs_run_at_once():
    pool, done = jobs.Jobs(), threading.Event()
    running = [pool.find_or_start(number, lambda report: done.wait()) for number in range(jobs.MOST_JOBS)]
    with pytest.raises(jobs.BusyError):
        pool.find_or_start("more", str)
    done.set()
    assert all(job.answer.result() for job in running)
    assert pool.find_or_start("more", lambda report: "answer").answer.result() == "answer"


def test_any_name_gives_notes_that_can_be_read(server):
    start = {"dice": [1] * 5, "opener": 1, "start": GAME | {"dice": [1] * 5}}
    played = {"position": json.loads(server.ask("start", start)[1]), "moves": ["1x2", "call"], "hands": {"0": [3]}}
    names = ["Zoë", "a:b", "A,B", "Dice", "Tom and Jo"]
    (noted,) = parse_notes(json.loads(server.ask("notes", {"names": names, "rounds": [played]})[1])).rounds
    assert noted.names == (*names[1:], names[0])
    assert noted.hands == (None, None, None, None, (3,))


@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_an_evenings_review_finds_the_mix_that_was_advised_after_learning(server, rules):
    table = GAME | {"dice": [2, 2, 2], "faces": 4, "rules": {"preset": rules}}
    position = json.loads(server.ask("start", {"dice": [2, 2, 2], "opener": 1, "start": table})[1])
    bluffed = {"position": position, "moves": ["4x3", "call"], "hands": {"1": [2, 4]}, "changes": [0, -1, 0]}
    seen = {"names": ["me", "ana", "bo"], "rounds": [bluffed]}
    seen["known"] = json.loads(server.ask("learn", seen | {"rounds": [bluffed] * 3})[1])
    later = json.loads(server.ask("outcomes", bluffed)[1])[0]["position"]
    question = ADVICE | {"game": later["game"], "bids": ["2x2", "3x2"], "hand": [3, 4], "names": ["ana", "bo", "me"]}

    def mix(seen):
        moves = json.loads(server.ask("advice", question | {"seen": seen})[1])["moves"]
        return {row["move"]: row["loss"] for row in moves}, {row["move"] for row in moves if row["probability"]}

    (losses, played), (at_first_sight, _) = mix(seen), mix({})
    assert losses != at_first_sight
    told = {"position": later, "moves": ["2x2", "3x2", min(played)], "hands": {"0": [3, 4]}}
    notes = json.loads(server.ask("notes", {"names": ["Me", "Ana", "Bo"], "rounds": [bluffed, told]})[1])
    found = json.loads(server.ask("review", REVIEW | {"notes": notes, "seen": {"known": seen["known"]}})[1])
    assert found["moves"][-1]["mix"].keys() == played and not found["moves"][-1]["mistake"]
    assert "learned round by round" in found["assumed"]


@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_practice_deals_each_kind_of_spot(rules):
    game = dudo.Game((5, 4, 5), rules)
    for seed, kind in enumerate(KINDS):
        spot = deal_spot(game, kind, seed)
        assert spot["kind"] == kind and spot["hand"] in game.hands(game.to_move(spot["bids"]))
        if kind in ("raise", "close", "high"):
            true = dudo.advise(game, spot["hand"], spot["bids"], seconds=0).bid_true.own_dice
            assert (true >= 0.7, true <= 0.3) == (kind == "raise", kind == "high")
    assert deal_spot(dudo.Game((2, 2), "plain"), "wild", 0)["kind"] != "wild"


def test_bad_options_get_one_line(server, capsys):
    for options, cause in [
        (["--port", str(server.access.port)], f"port {server.access.port} is in use"),
        (["--port", "70000"], "0 to 65535"),
        (["--port", "0", "--against", "nobody"], "never-bluffs"),
        (["--port", "0", "--risk", "-1"], "risk"),
    ]:
        assert main(["serve", *options]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_prints_its_address_takes_its_defaults_and_stops_quietly():
    options = ["--host", "localhost", "--port", "0", "--rules", "pacos", "--against", "wild", "--risk", "0.05"]
    command, pipe = [sys.executable, "-m", "dudo", "serve", *options], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            link = re.fullmatch(r"Open (http://localhost:\d+/\?token=\S+)\n", process.stdout.readline())[1]
            page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link).read().decode()
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("", 0)
    table = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])["table"]
    assert (table["rules"], table["against"], table["risk"]) == ("pacos", "wild", 0.05)


def test_the_token_lasts_until_it_is_replaced_and_its_link_is_shown_as_a_qr_code(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DUDO_DATA_DIR", str(tmp_path))
    monkeypatch.setattr("dudo._web.server.run_app", lambda *_: None)

    def token(*options):
        assert main(["serve", "--host", "localhost", "--port", "0", *options]) == 0
        printed = capsys.readouterr().out
        segno.make_qr(link := printed.split()[1]).terminal(compact=True)
        assert capsys.readouterr().out in printed
        return link.partition("token=")[2]

    assert token() == token() != token("--new-token") == token() and len(token()) > 20
    assert sys.platform == "win32" or (tmp_path / "token.json").stat().st_mode & 0o777 == 0o600
