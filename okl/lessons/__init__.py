"""Lessons: their values, the policy that decides their state, and the changes people make."""
