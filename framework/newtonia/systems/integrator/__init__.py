"""The `Integrator` system, and one short file for each of its methods."""
