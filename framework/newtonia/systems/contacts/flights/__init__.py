"""Balls on parabolas, each with its own clock, from impact to impact."""
