"""Repositories: their names, their settings, and whom they trust."""
