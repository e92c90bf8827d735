"""Reading history and signals from GitHub, and replying there."""
