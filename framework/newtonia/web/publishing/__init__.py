"""`newtonia publish`: gathering Python, the kernels and the scenes into a static site."""
