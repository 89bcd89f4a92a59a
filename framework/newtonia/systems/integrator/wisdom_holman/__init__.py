"""The Wisdom–Holman method, for planets round a dominant mass."""
