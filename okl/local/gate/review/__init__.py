"""`okl review`, with the reader on this machine."""
