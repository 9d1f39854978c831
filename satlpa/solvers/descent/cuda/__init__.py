"""The CUDA back end of the descent: thousands of lanes in one fused kernel."""
