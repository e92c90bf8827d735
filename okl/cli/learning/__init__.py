"""`okl learn`."""
