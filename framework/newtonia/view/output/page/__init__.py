"""A run as one HTML page: its frames are stored as shapes, and `player/` paints them."""
