"""Event-driven simulation of balls in flight: parabolas, each with its own clock, between impacts."""
