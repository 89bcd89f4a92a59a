"""Render, the window, pictures and video. All of them draw the same list of shapes."""
