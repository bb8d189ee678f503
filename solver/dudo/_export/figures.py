"""Make and save Matplotlib figures without pyplot, which is slow to import and keeps global state."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING

from dudo._errors import DudoError
from dudo._storage.atomic import atomic_write

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DPI = 130
# Leave out the date, so that the same figure makes the same file.
_METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def new_figure(width: float = 7.0, height: float = 4.5) -> Figure:
    """An empty figure of that size in inches, which lays itself out."""
    from dudo._export.safe_matplotlib import Figure

    return Figure(figsize=(width, height), layout="constrained")


def figure_format(path: str | Path) -> str:
    """The image format that a file's name asks for. Call it before slow work, to refuse a bad name early."""
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in _METADATA:
        raise DudoError(f"cannot tell what kind of image {path} should be: end its name in .png, .svg or .pdf")
    return kind


def save_figure(figure: Figure, path: str | Path, dpi: int = _DPI) -> None:
    """Write the figure in one step, in the format that the file's name asks for."""
    image = figure_bytes(figure, figure_format(path), dpi)
    with atomic_write(Path(path), "wb") as file:
        file.write(image)


def figure_bytes(figure: Figure, kind: str, dpi: int = _DPI) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format=kind, dpi=dpi, metadata=_METADATA[kind])
    return image.getvalue()


def literal(text: str) -> str:
    """A user's text for a label, which Matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")
