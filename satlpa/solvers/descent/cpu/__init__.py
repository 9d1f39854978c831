"""The CPU back end of the descent: one lane per element of a SIMD vector."""
