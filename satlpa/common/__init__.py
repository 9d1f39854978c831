"""Code that every layer uses: errors, limits, seeds, logging and registries."""
