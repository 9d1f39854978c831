"""Measurements of the descent on a GPU, beside the same machine's CPU and GPU peers."""
