"""How okl knows its own comments."""

# Each comment that okl posts has a line that starts so. With a personal token, nothing else tells it apart.
OWN_MARKER = "<!-- okl:"
