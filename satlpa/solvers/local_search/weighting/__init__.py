"""Local search with dynamic weights, over clauses and linear constraints."""
