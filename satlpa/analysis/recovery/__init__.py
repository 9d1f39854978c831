"""Recovering cardinality constraints from their encodings in clauses."""
