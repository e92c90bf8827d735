"""Find the lasting rules in what a person told their coding agent."""
