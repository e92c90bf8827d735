"""Finds a lesson's mistake in a change. Keep this file empty: the pre-push hook imports it."""
