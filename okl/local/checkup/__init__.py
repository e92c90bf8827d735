"""Gather evidence on lessons from a checkout."""
