"""The solver networks, their batches and their losses."""
