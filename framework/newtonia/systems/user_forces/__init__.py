"""Forces that users write: what they are given, how they are called, and their compiling."""
