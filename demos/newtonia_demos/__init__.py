"""The demos. Each module has `build(**settings) -> World`."""
