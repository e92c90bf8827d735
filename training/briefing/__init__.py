"""Fit the ranker's word vectors and its mix of signals."""
