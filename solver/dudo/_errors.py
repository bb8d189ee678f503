"""The one exception that bad input raises."""


class DudoError(ValueError):
    """Bad input. The message is one line that names the cause."""

    __module__ = "dudo"  # tracebacks show the public name
