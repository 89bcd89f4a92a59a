"""Walls, collisions and friction: three systems that feed one solver."""
