"""Compiling and launching CUDA kernels. It needs the optional extra `cuda`."""
