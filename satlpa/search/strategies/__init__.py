"""How restarts differ."""
