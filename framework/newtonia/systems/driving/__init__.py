"""Users' functions of time, and the bodies that follow them."""
