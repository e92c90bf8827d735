"""Detectors, proofs and check runs, on the server."""
