"""The syntax of `/okl` commands."""
