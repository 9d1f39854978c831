"""Generators of formulas: the parametric families and G2SAT."""
