"""The core of okl. Keep this file empty: agent hooks import it on every prompt."""
