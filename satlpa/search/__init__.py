"""The portfolio, its shared state, restarts and strategies. It holds no solving algorithm."""
