"""Mathematics for kernels that knows nothing of a world: vectors, quaternions, neighbour search."""
