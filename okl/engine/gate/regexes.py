"""Users' regular expressions, run by RE2 in linear time and on one line at a time."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from okl.base.errors import Invalid


def _options() -> Any:
    import re2

    options = re2.Options()
    options.log_errors, options.never_nl, options.never_capture = False, True, True
    return options


@lru_cache(maxsize=2048)
def compiled(pattern: str) -> Any:
    """A regex over UTF-8 bytes."""
    import re2

    try:
        return re2.compile(_by_line(pattern), _options())
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "")
        raise Invalid(
            f"The regex is not valid: {cause}. RE2 has no look-around or back-references."
        ) from error


def _by_line(pattern: str) -> bytes:
    return b"(?m)" + pattern.encode(errors="replace")


class Sieve:
    """Says in one pass over a text which of many regexes are worth running on it."""

    def __init__(self, patterns: Sequence[str]) -> None:
        import re2

        self._all = range(len(patterns))
        self._set = re2.Set.SearchSet(_options())
        try:
            # RE2 answers "none" when it runs out of memory; a last pattern that always matches shows that.
            for pattern in (*patterns, ""):
                self._set.Add(_by_line(pattern))
            self._set.Compile()
        except re2.error:
            self._set = None

    def candidates(self, text: bytes) -> Sequence[int]:
        matched = self._set and self._set.Match(text)
        return sorted(matched)[:-1] if matched else self._all
