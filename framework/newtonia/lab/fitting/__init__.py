"""Least squares: the residuals, their Jacobian, the search, and what can be said of the result."""
