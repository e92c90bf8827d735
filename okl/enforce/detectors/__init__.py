"""Drafting and backtesting stored detectors, and following their findings."""
