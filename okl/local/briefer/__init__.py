"""Briefings with no server: from the committed rulebook and the last snapshot."""
