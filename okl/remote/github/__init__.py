"""The GitHub client, connection and outbox."""
