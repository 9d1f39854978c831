"""Measurements on models with linear constraints, beside NuPBO, CP-SAT and Aperture."""
