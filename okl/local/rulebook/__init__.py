"""The committed rulebook in a checkout."""
