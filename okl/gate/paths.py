"""Match paths against gitignore-style patterns."""

from collections.abc import Callable
from functools import lru_cache

from okl.errors import Invalid


@lru_cache(maxsize=2048)
def path_matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """No patterns means every path."""
    if not patterns:
        return lambda _: True
    from pathspec import PathSpec  # slow to import, and most pushes never need it

    try:
        return PathSpec.from_lines("gitignore", patterns, backend="simple").match_file
    except ValueError as error:
        raise Invalid(f"A path pattern is not valid: {error}") from error
