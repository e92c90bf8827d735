"""Everything that talks to GitHub: credentials, reading history, signals and replies."""
