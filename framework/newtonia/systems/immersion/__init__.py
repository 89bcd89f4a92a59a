"""`ShapeForce`: a user's force that depends on how much of each body lies below a surface."""
