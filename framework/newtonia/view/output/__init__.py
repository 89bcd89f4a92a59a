"""Pictures, video, pages and notebook animations, none of which needs a display."""
