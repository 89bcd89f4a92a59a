"""The `Joints` system: rods, ropes and pivots."""
