"""Kernels as machine code, through Numba. The other files teach it the bridge's plain names."""
