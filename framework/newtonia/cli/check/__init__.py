"""`newtonia check`: examining a student's force as a tutor would."""
