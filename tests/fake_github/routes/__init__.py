"""One file for each area of the API. Every file here is imported, and registers its routes."""
