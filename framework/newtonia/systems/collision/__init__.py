"""Where shapes touch, or soon may. This is geometry alone, and knows no mass and no force.

colliders -> pairs (broad_phase.py) -> contact points (narrow_phase.py)
"""
