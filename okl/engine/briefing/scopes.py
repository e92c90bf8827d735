"""Which files each lesson applies to. Lessons share scopes, so each distinct one is matched once."""

from collections.abc import Sequence

import numpy as np

from okl.base.scope import covers
from okl.engine.briefing.model import Mask
from okl.engine.briefing.rules import is_general

_PATHS_REMEMBERED = 512


class Scopes:
    def __init__(self) -> None:
        self._numbers: dict[tuple[tuple[str, ...], str | None], int] = {((), None): 0}
        self._covering: dict[str, Mask] = {}

    def __len__(self) -> int:
        return len(self._numbers)

    def number(self, paths: tuple[str, ...], language: str | None) -> int:
        """0 is the scope of a lesson that applies everywhere."""
        if (paths, language) not in self._numbers:
            self._numbers[paths, language] = len(self._numbers)
            self._covering.clear()
        return self._numbers[paths, language]

    def with_paths(self) -> Mask:
        return np.array([bool(patterns) for patterns, _ in self._numbers])

    def general(self, usual: Sequence[str]) -> Mask:
        """For each scope, whether it holds for most of the work, which is on the `usual` paths."""
        return np.array([is_general(patterns, language, usual) for patterns, language in self._numbers])

    def covering(self, path: str) -> Mask:
        """For each scope, whether it covers the path."""
        if path not in self._covering:
            if len(self._covering) >= _PATHS_REMEMBERED:
                self._covering.clear()
            self._covering[path] = np.array(
                [covers(patterns, language, path) for patterns, language in self._numbers]
            )
        return self._covering[path]
