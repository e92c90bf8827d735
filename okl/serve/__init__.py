"""Briefings, search, and what is shown of a lesson."""
