"""Check lessons against the repository as it is today."""
