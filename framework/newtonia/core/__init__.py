"""Worlds, entities and the stepping loop. The core knows no particular system."""
