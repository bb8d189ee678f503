"""The package's version. Saved results record it."""

__version__ = "0.3.0"
