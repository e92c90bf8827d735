"""Agents only propose. Maintainers decide."""
