"""Deliveries from GitHub: stored first, handled later."""
