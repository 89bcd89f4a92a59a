"""Piles and stacks too large to solve exactly."""
