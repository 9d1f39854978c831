"""One algorithm per file, and the adapters of outside solvers."""
