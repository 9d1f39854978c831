"""The tables of a bench, one kind in each file."""
