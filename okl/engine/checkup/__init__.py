"""What a repository's files say about its lessons."""
