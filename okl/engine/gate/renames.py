"""A scope follows the folder or file that it names when that is renamed."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from okl.base.diff import FileDiff
from okl.base.scope import lies_in
from okl.engine.gate.companions import companion_paths
from okl.engine.gate.values import Detector

# A pattern's mark of negation, the plain names that it starts with, and the rest.
_PARTS = re.compile(r"(!?)/?((?:[^*?\[\\/]+(?:/|$))*)(.*)", re.DOTALL)
_SPECIAL = re.compile(r"[*?\[\\]")


def place_named(pattern: str) -> str:
    """`src/api` for `src/api/**/*.py`. Empty if the pattern starts with a wildcard."""
    return _parts(pattern)[1]


def _parts(pattern: str) -> tuple[str, str, str]:
    negation, names, rest = _PARTS.findall(pattern.strip())[0]
    return negation, names.rstrip("/"), "/" * names.endswith("/") + rest


def patterns_of(detector: Detector) -> tuple[str, ...]:
    return detector.paths + (companion_paths(detector) if detector.kind == "companion" else ())


def destination(place: str, files: Sequence[FileDiff], after: Callable[[], Collection[str]]) -> str | None:
    """Where a change took all of `place`. `after` lists the files that are there afterwards.

    Emptying a folder into one that was there already renames nothing: the scope would spread to other code.
    """
    moves = Counter(_moves(place, files))
    if not moves:
        return None
    old, new = moves.most_common(1)[0][0]
    arrived = {file.path for file in files if file.status in ("added", "renamed", "copied")}
    if any(lies_in(old, path) or (lies_in(new, path) and path not in arrived) for path in after()):
        return None
    return new


def _moves(place: str, files: Sequence[FileDiff]) -> Iterator[tuple[str, str]]:
    for file in files:
        if file.status == "renamed" and file.old_path:
            # As in .gitignore, a single name stands for that name at any depth.
            above, found, below = f"/{file.old_path}/".partition(f"/{place}/")
            inside = f"/{below}".removesuffix("/")
            if found and not (above and "/" in place) and file.path.endswith(inside):
                yield f"{above}/{place}"[1:], file.path.removesuffix(inside)


def followed(patterns: Iterable[str], moved_to: Callable[[str], Iterable[str]]) -> tuple[str, ...]:
    """With each pattern again for its place's later names. The old one stays, for older branches."""
    every = []
    for pattern in patterns:
        negation, place, rest = _parts(pattern)
        every.append(pattern)
        for new in moved_to(place) if place else ():
            plain = _SPECIAL.sub(r"\\\g<0>", new)
            every.append(f"{negation}{'' if '/' in new else '/'}{plain}{rest}")
    return tuple(dict.fromkeys(every))


def following(detector: Detector, moved_to: Callable[[str], Iterable[str]]) -> Detector:
    companions = companion_paths(detector) if detector.kind == "companion" else ()
    if (later := followed(companions, moved_to)) != companions:
        detector = replace(detector, pattern=", ".join(later))
    return replace(detector, paths=followed(detector.paths, moved_to)) if detector.paths else detector


def renamed_in(files: Sequence[FileDiff], after: Callable[[], Collection[str]]) -> Callable[[str], list[str]]:
    """For `followed` and `following`, where one change is all that is known."""
    renames = any(file.status == "renamed" for file in files)
    return lambda place: [new] if renames and (new := destination(place, files, after)) else []
