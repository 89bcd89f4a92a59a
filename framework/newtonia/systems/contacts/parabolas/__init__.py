"""Event-driven simulation of balls in flight: each on its own parabola between impacts."""
