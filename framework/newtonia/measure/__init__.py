"""Numbers from a world: energy, momentum, orbits, forces, recordings, ensembles and sweeps."""
