"""A solve in progress, on disk."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import game_from_dict
from dudo._solve.algorithm import sample_own_functions
from dudo._solve.driver import Driver, warmed_driver
from dudo._solve.setup import Method, Setup
from dudo._solve.subgame import Subgame
from dudo._storage.archive import read_archive, refusing_damage, write_archive
from dudo._version import __version__

_KIND = "checkpoint"


def save_checkpoint(path: Path, driver: Driver) -> None:
    meta, arrays = driver.snapshot()
    about: dict[str, Any] = {"game": driver.subgame.game.to_dict(), "method": _identity(driver.subgame, driver.setup)}
    about["functions"] = _digest(sample_own_functions(driver.setup.algorithm))
    write_archive(path, _KIND, about | meta | {"version": __version__, "horizon": driver.setup.horizon}, arrays)


def load_checkpoint(path: Path, subgame: Subgame, method: Method) -> Driver:
    """Continue a checkpoint, or refuse one of another subgame or method."""
    _, meta, arrays = read_archive(path, _KIND)
    with refusing_damage(path):
        if (stored := game_from_dict(meta["game"])) != subgame.game:
            raise DudoError(f"{path} is a checkpoint of {stored!r}, so it cannot resume {subgame.game!r}")
        writer, setup = method.resumed(meta["method"].get("settings"), meta.get("horizon"))
        wanted = _identity(subgame, writer)
        for name in {**meta["method"], **wanted}:
            if (was := meta["method"].get(name, "none")) != (now := wanted.get(name, "none")):
                raise DudoError(f"{path} is a checkpoint with other {name}: {was}, not {now}")
        # Versions up to 0.2.0 did not store this.
        if "functions" in meta and meta["functions"] != _digest(sample_own_functions(writer.algorithm)):
            raise DudoError(f"{path} is a checkpoint with other settings: a function of the algorithm has changed")
    driver = warmed_driver(subgame, setup)
    with refusing_damage(path):
        driver.restore(meta, arrays, trees=setup == writer)
    return driver


def _identity(subgame: Subgame, setup: Setup) -> dict[str, str]:
    """What must be the same for a checkpoint to be resumed."""
    parts = {
        "settings": str(setup),
        "payoffs": _digest(subgame.payoff_table),
        "opening bids": " ".join(subgame.history),
        "ranges": _digest(*subgame.ranges or ()),
        "locks": _digest(*(part for bids, lock in subgame.locks.items() for part in (len(bids), bids, *lock))),
    }
    return {name: text for name, text in parts.items() if text}


def _digest(*arrays: Any) -> str:
    numbers = b"".join(np.asarray(array, np.float64).tobytes() for array in arrays)
    return hashlib.sha256(numbers).hexdigest()[:12] if numbers else ""
