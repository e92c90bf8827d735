"""Mend what 0.1.0 stored wrongly. Migration 0002 calls these, with the tables as they then are."""
