"""Writing, compiling and caching numba kernels."""
