"""Export the rulebook, and follow the committed one."""
