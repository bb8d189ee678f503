"""The example on bluffing shows what it says."""

import re
import runpy
from pathlib import Path

import pytest


@pytest.mark.slow
def test_only_the_equilibrium_cannot_be_read(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "why_bluff.py"), run_name="__main__")
    printed = capsys.readouterr().out
    lines = re.findall(r"(.+) against (.+): wins (\S+)%", printed)
    wins = {(player, opponent): float(percent) for player, opponent, percent in lines}

    assert 49.9 <= wins["equilibrium", "best response"] <= 50
    for honest in ("beginner", "odds only"):
        assert wins[honest, "best response"] < wins[honest, "equilibrium"] < 50
        assert wins[honest, "best response"] < 40
        assert wins[honest, "equilibrium"] + wins["equilibrium", honest] == pytest.approx(100, abs=0.11)
    safest, *_, boldest = (map(float, pair) for pair in re.findall(r"takes (\S+)% .* and (\S+)%", printed))
    won, sure = (bold - safe for safe, bold in zip(safest, boldest, strict=True))
    assert won > 5 > -5 > sure
    assert Path("why_bluff.png").read_bytes().startswith(b"\x89PNG")
