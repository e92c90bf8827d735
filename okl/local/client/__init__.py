"""The client side of the HTTP API. Standard library only, because hooks import it."""
