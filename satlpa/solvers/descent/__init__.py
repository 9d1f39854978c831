"""The descent that `solve` learns the constants of, and that `optimize` runs with fixed ones."""
