"""From threads, CI failures, commands and proposals to lessons."""
