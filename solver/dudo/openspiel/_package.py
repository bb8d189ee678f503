"""OpenSpiel is optional: say how to get it rather than fail on an import."""

from dudo._errors import DudoError


def require_open_spiel() -> None:
    """Raise a `DudoError` unless OpenSpiel can be imported."""
    try:
        import pyspiel  # noqa: F401
    except ImportError as error:
        raise DudoError(f"this needs OpenSpiel ({error}): pip install 'dudo-solver[openspiel]'") from None
