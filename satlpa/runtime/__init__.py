"""What every layer runs on: compiled kernels, processes and files."""
