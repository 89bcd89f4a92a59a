"""Scenes that run live in a browser: live/ and page/ run there, and publishing/ writes the site."""
