"""Families with cardinality and pseudo-Boolean constraints, written as OPB."""
