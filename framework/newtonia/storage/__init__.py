"""Snapshots: worlds kept in files."""
