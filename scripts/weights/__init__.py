"""Rebuilding the bundled weights of the descent solver."""
