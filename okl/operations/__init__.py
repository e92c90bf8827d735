"""Looking after a store: backups and erasure."""
