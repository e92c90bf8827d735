"""Reading CI logs, and wording what a fix shows."""
