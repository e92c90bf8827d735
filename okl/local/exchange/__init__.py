"""A checkout's rule files."""
