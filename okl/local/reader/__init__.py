"""The reader on a maintainer's machine."""
