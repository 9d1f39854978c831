"""Formula generators, one family per file."""
