"""Trying a pattern on a checkout."""
