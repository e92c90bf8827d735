"""Records that a repository's own check passed for the exact content of the files a lesson governs."""
