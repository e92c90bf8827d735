"""Have a reader look for broken rules in a change."""
