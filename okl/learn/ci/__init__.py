"""Learning from CI: what broke, what fixed it, and saying so the next time."""
