"""Helpers that know nothing of a world: errors, checks on input, units, files and limits."""
