"""What a developer's machine knows of GitHub."""
