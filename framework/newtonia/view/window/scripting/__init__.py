"""Writing a scene as a short Python script."""
