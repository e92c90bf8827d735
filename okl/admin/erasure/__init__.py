"""Erase all that okl holds of one repository, or of one person."""
