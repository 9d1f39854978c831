"""The MaxSAT subsolvers that call a SAT solver. Each runs in a fork, and imports no numba."""
