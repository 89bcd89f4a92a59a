"""The systems: each acts on the components that it knows."""
