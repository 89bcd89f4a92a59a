"""Compiling every kernel ahead of time, for `newtonia warm` and for the wheel."""
