"""One module for each part of the dashboard. Each has a `routes` list."""
