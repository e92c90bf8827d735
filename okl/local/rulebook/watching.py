"""For a process that lasts: ask git for the rulebook again only when a branch or the file may have changed."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress

from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.local import git
from okl.local.client.config import Config
from okl.local.rulebook.finding import committed_rulebook

# A second change may get the same time as the first: within a tick of the clock, or of a coarse file system.
_TICK_SECONDS, _COARSE_SECONDS = 0.05, 2


class WatchedRulebook:
    def __init__(self) -> None:
        self._places: list[str] = []
        self._seen: object = None
        self._content: bytes | None = None

    def current(self, config: Config, first: Sequence[str] = ()) -> bytes | None:
        """As `committed_rulebook`."""
        if config.root is None or config.named or first:
            return committed_rulebook(config, first)
        if self._seen != (config.root, _times(self._places)):
            self._seen, self._places, now = None, _places(config.root), time.time()
            times = _times(self._places)
            self._content = committed_rulebook(config)
            if times and all(
                now - at > (_TICK_SECONDS if at % 1 else _COARSE_SECONDS) for at in times.values()
            ):
                self._seen = config.root, times
        return self._content


def _places(root: str) -> list[str]:
    """git moves a branch by renaming a file, which changes the time of its folder."""
    try:
        head, common = git.own_path("HEAD", root), git.common_folder(root)
    except git.GitError:
        return []
    folders = [folder for kind in ("heads", "remotes") for folder, _, _ in os.walk(common / "refs" / kind)]
    files = [
        head,
        head.with_name("reftable"),
        *(common / name for name in ("refs", "packed-refs", "reftable")),
    ]
    return [*folders, *map(str, files), os.path.join(root, RULEBOOK_FILE)]


def _times(places: list[str]) -> dict[str, float]:
    times = {}
    for place in places:
        with suppress(OSError):
            times[place] = os.path.getctime(place)
    return times
