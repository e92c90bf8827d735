"""`okl import`."""
