"""The HTTP API. app/application.py lists these modules."""
