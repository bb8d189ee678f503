"""A strategy opens from each of its files, wherever one is taken."""

import json
import shutil

import pytest

import dudo
from dudo._cli.main import main
from dudo._storage import strategy_files

GAME = dudo.Game((2, 1), "pacos", faces=4)
OPTIONS = ["--dice", "2,1", "--faces", "4", "--rules", "pacos"]
FILES = ["solution.npz", "strategy.json", "strategy.csv"]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    assert main(["solve", *OPTIONS, "--iterations", "60", "--out", str(folder)]) == 0
    return folder


@pytest.fixture
def cli(capsys):
    def run(*words, status=0):
        capsys.readouterr()
        assert main(list(map(str, words))) == status, capsys.readouterr().err
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_each_file_gives_the_solves_figure_and_table(name, alone, out, tmp_path, cli):
    path = shutil.copy(out / name, tmp_path) if alone else out / name
    options = OPTIONS if alone and name.endswith(".csv") else []
    figure = json.loads(cli("evaluate", path, *options, "--json"))["exploitability"]
    assert figure == pytest.approx(dudo.load(out).exploitability, abs=1e-6)
    assert cli("table", "--from", path, *options) == cli("table", "--from", out)


@pytest.mark.parametrize("name", ["", *FILES])
def test_python_takes_each_file(name, out):
    loaded = dudo.load(out / name)
    assert loaded.game == GAME
    assert hasattr(loaded, "exploitability") == (name in ("", "solution.npz"))
    for policy in (loaded, str(out / name)):
        assert dudo.evaluate(GAME, policy).exploitability == pytest.approx(dudo.load(out).exploitability, abs=1e-6)
    assert dudo.Advisor(GAME, loaded).table([]).source == "solved"


def test_a_match_and_a_compact_file_are_evaluated(out, tmp_path, cli):
    dudo.load(out).save(tmp_path / "small", compact=True)
    figure = dudo.load(tmp_path / "small").exploitability
    assert dudo.evaluate(GAME, tmp_path / "small").exploitability == pytest.approx(figure, abs=1e-6)
    dudo.solve_match(dudo.Game((1, 1), faces=3), iterations=5).save(tmp_path / "match.npz")
    assert "1v1, dudo rules, 3 faces" in cli("evaluate", tmp_path)


@pytest.mark.slow
def test_the_arena_takes_its_game_from_a_file(out, cli):
    standings = json.loads(cli("arena", "--players", f"{out / 'strategy.json'},odds", "--matches", 2, "--json"))
    assert standings["players"][0]["substituted"] < 1  # It played its own round.


def test_a_csv_finds_its_game_or_asks(out, tmp_path, cli, monkeypatch):
    edited = shutil.copy(out / "strategy.csv", tmp_path / "edited.csv")
    assert "name it with --dice" in cli("evaluate", edited, status=2)
    assert dudo.load(edited, game=GAME).game == GAME
    shutil.copy(out / "solution.npz", tmp_path)
    assert dudo.load(edited).game == GAME
    # With --dice, the solve in the folder does not change the rules of another file.
    dudo.write_strategy("odds", tmp_path / "odds.csv", game=dudo.Game((1, 1), faces=3))
    assert "1v1, dudo rules" in cli("evaluate", tmp_path / "odds.csv", "--dice", "1,1", "--faces", 3)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "odds").mkdir()  # A folder does not hide a player's name.
    assert "2v1, pacos" in cli("evaluate", ".", "--opponent", "odds", "--head-to-head")


def test_a_file_of_another_game_is_refused(out, cli):
    with pytest.raises(dudo.DudoError, match=r"was made for Game\(dice=\(2, 1\)"):
        dudo.load(out / "strategy.json", game=dudo.Game((1, 1)))
    assert "was made for" in cli("evaluate", out, "--rules", "dudo", status=2)


def test_plot_takes_a_strategy_file_only_beside_its_curve(out, tmp_path, cli):
    cli("plot", out / "strategy.csv", "--x", "seconds", "--out", tmp_path / "plot.svg")
    assert "no curve" in cli("plot", shutil.copy(out / "strategy.json", tmp_path), status=2)


@pytest.fixture
def document(tmp_path):
    dudo.write_strategy("people", tmp_path / "s.json", game=dudo.Game((1, 1), faces=3))
    return tmp_path / "s.json"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_may_be_saved_again_by_another_program(document, encoding):
    before = dudo.load(document).strategy.rows()
    document.write_text(json.dumps(json.loads(document.read_text()), indent=2, sort_keys=True), encoding=encoding)
    assert dudo.load(document).strategy.rows() == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"dudo-strategy"', '"other"', "not a strategy that dudo saved"),
        ('"version": 1, "game"', '"version": 2, "game"', "upgrade"),
        ('"decisions": [', '"decisions": ' + "[" * 100_000, "nested too deeply"),
        ("\n]}", "", "not valid JSON"),
        ('"dice": [1, 1]', '"dice": null', "s.json: "),
        ('"seat": 0', '"seat": [0]', "decision 1: 'seat' must be a whole number"),
        ('"2": {', '"1": {', "the key '1' twice"),
        ('"2": {', '"9": {', "decision 1: the hand 9 shows a 9"),
        ('{"1x2": ', '{"1x1": ', "decision 1: .*1x1"),
        ('{"1x2": ', '{"2x1": NaN, "1x2": ', "must be a number"),
        ('{"1x2": 0.', '{"1x2": 0.00', "decision 1: the probabilities for seat 0 holding 1 at the opening sum to"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_json_is_refused_in_one_line(document, old, new, cause):
    document.write_text(document.read_text().replace(old, new, 1))
    with pytest.raises(dudo.DudoError, match=cause) as error:
        dudo.load(document)
    assert "\n" not in str(error.value)


def test_huge_json_is_refused_before_it_is_parsed(document, monkeypatch):
    monkeypatch.setattr(strategy_files, "_MOST_JSON_BYTES", 1000)
    monkeypatch.setattr(json, "loads", None)
    with pytest.raises(dudo.DudoError, match="too large"):
        dudo.load(document)
