"""Choosing, wording and matching review threads without a language model."""
