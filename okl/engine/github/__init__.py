"""Judging merged code against a review comment."""
