"""Solvers x data sets x restarts: records, then tables and plots."""
