"""Looking after a store: backups, erasure and metrics."""
