"""G2SAT: learn from real formulas, and generate more like them."""
