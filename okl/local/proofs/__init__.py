"""Running and checking proofs in a checkout."""
