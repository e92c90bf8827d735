"""The committed rulebook: its two files, read and written."""
