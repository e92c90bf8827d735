"""Stored proofs."""
