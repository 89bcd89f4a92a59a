"""Walls, collisions and friction: three systems that feed one solver.

step.py      chooses, for each step, the cheapest method that is right
geometry/    where bodies touch
flights/     balls on parabolas, from impact to impact
exact/       any bodies under any forces, from event to event, with lasting contacts as forces
crowd/       piles too large for that
"""
