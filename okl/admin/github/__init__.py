"""Connecting to GitHub, and signing in with it."""
