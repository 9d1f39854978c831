"""Measures of a formula, one per file."""
