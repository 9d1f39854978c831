"""Speed beside the peers, in one run: `python -m scripts.benchmarks --help`."""
