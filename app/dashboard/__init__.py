"""The dashboard: pages rendered on the server, on the same core functions as the API."""
