"""The laws of `Friction`, `Collision` and `WallBounce`, a file for each. Every solver calls them."""
