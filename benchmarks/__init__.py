"""Measure the solver against its targets: `python -m benchmarks --help`."""
