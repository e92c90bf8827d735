"""The gate on the server."""
