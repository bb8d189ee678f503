"""What a user has of a long run: a progress bar, and a Ctrl-C that comes at a safe moment and is never lost."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from dudo._errors import DudoError


@contextmanager
def progress_callback(progress: Any, label: str) -> Iterator[Callable[[Any], object] | None]:
    """What a `progress=` argument asks for: nothing, the user's own function, or a bar on standard error."""
    if progress is None or progress is False or callable(progress):
        yield progress or None
        return
    if progress is not True:
        raise DudoError(f"progress must be True, False or a function, not {progress!r}")
    from tqdm import tqdm

    layout = "{desc} [{elapsed}]{postfix}"
    with tqdm(desc=label, bar_format=layout, miniters=1, mininterval=0, leave=False, dynamic_ncols=True) as bar:

        def show(news: Any) -> None:
            bar.set_postfix_str(str(news), refresh=False)
            bar.update()

        yield show


class Interrupt:
    """Inside the block, Ctrl-C sets `pressed`.

    If it is `held`, only a second one raises, so the trees are not left half updated. If not, it raises at once, and
    again at the end of the block, because Numba's compiler can swallow an exception.
    """

    def __init__(self, held: bool = True) -> None:
        self.pressed = False
        self._held, self._listening = held, False

    def __enter__(self) -> Interrupt:
        on_main_thread = threading.current_thread() is threading.main_thread()
        self._listening = on_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if self._listening:
            signal.signal(signal.SIGINT, self._press)
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        if self._listening:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self.pressed and not self._held and raised is not KeyboardInterrupt:
            raise KeyboardInterrupt

    def _press(self, number: int, frame: FrameType | None) -> None:
        again, self.pressed = self.pressed, True
        if again or not self._held:
            raise KeyboardInterrupt
