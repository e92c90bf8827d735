"""The Litestar app: webhook, API and dashboard."""
