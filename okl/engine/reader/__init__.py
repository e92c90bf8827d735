"""The questions that okl asks a reader, and the checks on its answers."""
