"""Where the folders of a lesson's scope have gone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from posixpath import dirname, split

from okl.base.scope import lies_in
from okl.engine.checkup.values import Claim
from okl.engine.gate.renames import place_named

Renamed = Callable[[str], Iterable[str]]
_FEWEST_NAMESAKES = 3
# A name in more folders than this, such as `index.ts`, says nothing of where a folder went.
_MOST_HOMES = 4


class Folders:
    """`renamed` gives the later names of a place that is gone, from history where there is one.

    A folder that is gone, or whose files call themselves deprecated, is also succeeded by any in which most of
    its files have a namesake. That finds a folder that was copied, and a move where there is no history.
    """

    def __init__(
        self, paths: Collection[str], deprecated: Collection[str], claims: Sequence[Claim], renamed: Renamed
    ) -> None:
        self._renamed, self._listing = renamed, "\0".join(["", *(f"/{path}/" for path in paths)])
        self._homes, self._held = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for folder, name in map(split, paths):
            self._homes[name].add(folder)
            self._held[folder].add(name)
        marked = Counter(map(dirname, deprecated))
        self._left_behind = {
            folder for folder, count in marked.items() if 2 * count > len(self._held[folder])
        }
        for folder, name in (split(file) for claim in claims for file in claim.files):
            if folder and not self._exists(folder):
                self._held[folder].add(name)
        self._later = cache(self._later_names)

    def moves_of(self, claim: Claim) -> dict[str, list[str]]:
        moves, covered = (
            {},
            [place_named(each) for each in claim.paths if each.strip("/*") == place_named(each)],
        )
        for place in dict.fromkeys(filter(None, map(place_named, claim.paths))):
            # A lesson that speaks of a folder that is still there is about that very folder.
            if self._exists(place) and f"{place}/" in f"{claim.title} {claim.body}":
                continue
            inside = sorted({dirname(file) for file in claim.files if file.startswith(f"{place}/")} - {place})
            later = [new for old in (place, *inside) for new in self._later(old)]
            known = (place, *covered)
            if beyond := [new for new in dict.fromkeys(later) if not any(lies_in(k, new) for k in known)]:
                moves[place] = beyond[-20:]
        return moves

    def _later_names(self, place: str) -> list[str]:
        is_gone = not self._exists(place)
        names = list(self._renamed(place)) if is_gone else []
        last = names[-1] if names else place
        folder, name = split(last)
        if last in self._left_behind or (is_gone and not names and last in self._held):
            return names + self._namesakes(last)
        if folder in self._left_behind or (is_gone and not names and folder and not self._exists(folder)):
            return names + [f"{new}/{name}" for new in self._later(folder) if self._exists(f"{new}/{name}")]
        return names

    def _namesakes(self, folder: str) -> list[str]:
        telling = [name for name in self._held[folder] if len(self._homes[name]) <= _MOST_HOMES]
        counts = Counter(home for name in telling for home in self._homes[name] - {folder, ""})
        enough = max(_FEWEST_NAMESAKES, len(telling) // 2 + 1)
        return sorted(home for home, count in counts.items() if count >= enough)

    def _exists(self, place: str) -> bool:
        """As in .gitignore, a single name stands for that name at any depth."""
        return (f"\0/{place}/" if "/" in place else f"/{place}/") in self._listing
