"""Briefing indexes, search and the log."""
