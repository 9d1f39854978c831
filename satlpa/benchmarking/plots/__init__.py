"""The plots of a bench, one kind in each file."""

KINDS = ("curve", "cactus", "scatter")
