"""`/okl` commands in pull-request comments."""
