"""A lesson's values, and the policy that decides its state."""
