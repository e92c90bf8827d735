"""What `okl init` writes into a project."""
