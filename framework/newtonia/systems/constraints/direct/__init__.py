"""The direct solver: integrate to each event, resolve it, and go on."""
