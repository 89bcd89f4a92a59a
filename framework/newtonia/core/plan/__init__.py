"""What a system needs in order to join a step: the state that kernels see, and the plan."""
