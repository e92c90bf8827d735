"""Each lesson's stored detector."""
