"""`Force`, `PairForce`, `Rate` and `Constraint`, which users extend, and all that runs them."""
