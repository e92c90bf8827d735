"""Stored lessons, and the changes people make to them."""
