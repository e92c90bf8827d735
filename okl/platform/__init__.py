"""The store, the job queue and the settings."""
