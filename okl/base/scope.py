"""Which files a lesson or a detector applies to: gitignore-style patterns, and a language."""

import re
from collections.abc import Callable
from functools import lru_cache

from okl.base.errors import Invalid
from okl.base.text.languages import language_of

_BETWEEN_LITERALS = re.compile(r"\[.*|\\.|[*?/\s]")


def covers(paths: tuple[str, ...], language: str | None, path: str, script: str | None = None) -> bool:
    """`script` is the language that the file's shebang names."""
    return (language is None or language == script or _is_written_in(language, path)) and path_matcher(paths)(
        path
    )


def lies_in(place: str, path: str) -> bool:
    return f"{path}/".startswith(f"{place}/")


def _is_written_in(language: str, path: str) -> bool:
    # C and C++ share their headers' ending.
    return language == language_of(path) or (language == "cpp" and path.lower().endswith(".h"))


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


def literal_pattern(path: str) -> str:
    """A gitignore-style pattern that matches just these characters."""
    return re.sub(r"[\\*?\[\]!#]", r"\\\g<0>", path)
