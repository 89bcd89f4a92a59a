"""Components: data only, grouped by subject."""
