"""Drafting, backtesting and grading patterns."""
