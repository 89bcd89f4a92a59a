"""Asking about space: what touches a body, what is near a point, and what a ray hits."""
