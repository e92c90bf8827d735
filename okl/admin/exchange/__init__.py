"""Bring knowledge in from other tools, and take it out again."""
