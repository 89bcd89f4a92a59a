"""`World` and `System` as users meet them, and copying and describing a world."""
