"""Whether a proof holds."""
