"""Example plugins, written with public names alone."""
