"""The figures of a repository's overview."""
