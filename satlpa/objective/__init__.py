"""The cost, its multilinear extension, and rounding."""
