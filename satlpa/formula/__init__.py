"""The data types of formulas."""
