"""Pictures, video and notebook animations, none of which needs a display."""
