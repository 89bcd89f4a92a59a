"""The laws of `Friction`, `Collision` and `WallBounce`, which every solver calls."""
