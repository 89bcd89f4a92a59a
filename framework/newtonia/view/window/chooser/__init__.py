"""The chooser of demos that a bare `newtonia run` opens."""
