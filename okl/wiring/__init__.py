"""Puts the features together into one service."""
