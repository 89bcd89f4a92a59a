"""Taking steps: the compiled loop, the clock, rules, events and `until`."""
