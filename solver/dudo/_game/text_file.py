"""Read a text file, however an editor or a spreadsheet has saved it."""

import math
import os

from dudo._errors import DudoError

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # The last one decodes any bytes.


def find_encoding(sample: bytes) -> str:
    """The first of the usual encodings that decodes the sample. Decoding may leave a byte order mark at the start."""
    from charset_normalizer import from_bytes  # Slow to import, and most commands read no file.

    # With one byte to judge the language by, the library goes by what decodes, and does not guess.
    found = from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=math.inf, steps=1, chunk_size=1, preemptive_behaviour=False
    ).best()
    return found.encoding if found else _ENCODINGS[0]


def read_text(path: str | os.PathLike[str], kind: str, most_bytes: int) -> str:
    """The file's text, with ``\\n`` for every line end. `kind` names it in messages, as in "rules file"."""
    try:
        with open(os.path.expanduser(path), "rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise DudoError(f"cannot read the {kind} {path}: {error.strerror}") from None
    if len(content) > most_bytes:
        raise DudoError(f"{path} is too large to be a {kind}: the limit is {most_bytes:,} bytes")
    text = content.decode(find_encoding(content), "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")
