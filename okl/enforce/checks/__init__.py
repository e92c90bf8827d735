"""The gate as a check run on GitHub."""
