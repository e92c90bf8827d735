"""All that runs on a developer's machine. Hooks import this, so it stays empty."""
