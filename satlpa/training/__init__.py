"""One training loop for every model, with checkpoints and devices."""
