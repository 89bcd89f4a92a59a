"""The window, and all that answers the keyboard and the mouse."""
