"""The review queue: all that waits for a maintainer's decision."""
