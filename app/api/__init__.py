"""The HTTP API. Each module lists its handlers in `routes`."""
