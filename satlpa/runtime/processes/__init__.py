"""Workers, child processes, threads and signals."""
