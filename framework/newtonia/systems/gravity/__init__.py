"""The `Gravity` system: a uniform field, or every mass pulling on every body."""
