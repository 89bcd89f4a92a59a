"""Where bodies touch, or soon may."""
