"""Numbers taken from a world: energy, momentum, orbits, recordings and ensembles."""
