"""Match paths against gitignore-style patterns."""

import re
from collections.abc import Callable
from functools import lru_cache

from okl.errors import Invalid

_BETWEEN_LITERALS = re.compile(r"\[.*|\\.|[*?/\s]")


@lru_cache(maxsize=2048)
def path_matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """No patterns means every path. Most paths lack a pattern's plain text, and are turned down by that."""
    if not patterns:
        return lambda _: True
    literals = {max(_BETWEEN_LITERALS.split(pattern), key=len) for pattern in patterns}
    return lambda path: any(literal in path for literal in literals) and compiled_paths(patterns)(path)


@lru_cache(maxsize=2048)
def compiled_paths(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Raises Invalid for a malformed pattern."""
    from pathspec import PathSpec  # slow to import, and many pushes never need it

    try:
        return PathSpec.from_lines("gitignore", patterns, backend="simple").match_file
    except (ValueError, re.error) as error:
        raise Invalid(f"A path pattern is not valid: {error}") from error
