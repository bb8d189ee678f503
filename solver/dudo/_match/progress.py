"""How far a match has come."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dudo._errors import DudoError


class MatchProgress(NamedTuple):
    seconds: float
    solved: int  # Tables that have a strategy,
    tables: int  # of this many.
    gap: float | None  # What the target applies to, as of the last sweep. None during the first.
    bounds: tuple[float, float] | None  # Two players: on the opener's chance of winning from the starting table.

    def __str__(self) -> str:
        if self.gap is None:
            return f"first look at {self.solved} of {self.tables} tables"
        if self.bounds is None:
            return f"largest gain in a round {self.gap:.2e}"
        return "opener wins {:.5f} to {:.5f}, widest interval ±{:.2e}".format(*self.bounds, self.gap)


@contextmanager
def reporter(progress: object) -> Iterator[Callable[[MatchProgress], None] | None]:
    """The callback that a `progress=` argument asks for: its own, a bar for True, or none."""
    if callable(progress):
        yield progress
    elif progress is True:
        from tqdm import tqdm

        layout = "{desc} [{elapsed}]{postfix}"
        with tqdm(desc="match", bar_format=layout, miniters=1, leave=False, dynamic_ncols=True) as bar:

            def show(state: MatchProgress) -> None:
                bar.set_postfix_str(str(state), refresh=False)
                bar.update()

            yield show
    elif progress is None or progress is False:
        yield None
    else:
        raise DudoError(f"progress must be True, False or a function, not {progress!r}")
