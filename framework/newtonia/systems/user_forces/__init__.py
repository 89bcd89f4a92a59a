"""`Force` and `PairForce`, from which users derive their own forces, and all that runs them."""
