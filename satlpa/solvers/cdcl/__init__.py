"""Complete solving with python-sat: its adapter, queries, and solvers in a child process."""
