"""The gate in a checkout."""
