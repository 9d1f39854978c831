"""Local searches that flip one variable at a time."""
