"""The compiled engine: one store of nodes, one walk, one best response. Importing its modules imports Numba."""
