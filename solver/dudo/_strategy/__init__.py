"""Strategies as plain arrays, readable without Numba."""
