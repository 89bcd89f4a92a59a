"""Walls, collisions and friction: three systems that turn contact points into constraint rows."""
