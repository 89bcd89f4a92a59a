"""Small scenes, exactly: integrate to each event, resolve it, and go on."""
