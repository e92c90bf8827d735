"""Bring detectors' paths up to date with the renames in a change, and in the history behind it."""

from collections.abc import Collection, Iterator
from functools import cache

from okl.base.diff import FileDiff
from okl.base.scope import lies_in
from okl.engine.gate.engine import Engine
from okl.engine.gate.renames import destination, following, patterns_of, place_named
from okl.local import git
from okl.local.gate.changes import CheckoutChange, renames_by
from okl.local.versions import Commit

_MOST_RENAMES = 10  # of one folder, one after the other


def rescoped(engine: Engine, change: CheckoutChange) -> tuple[Engine, list[str]]:
    """Also gives a notice for each scope that the change leaves behind."""
    # git is asked only about the detectors that this change could set off.
    is_scoped = change.in_checkout() and any(detector.paths for detector in engine.detectors)
    wanted = engine.possible(change.files) if is_scoped else set()
    places = {place_named(pattern) for detector in wanted for pattern in patterns_of(detector)} - {""}
    gone = places - change.after.existing(places) if places else set()
    if not (gone and _last_change(gone, change)):
        return engine, []
    listing = cache(change.after.blobs)

    @cache
    def moved_to(place: str) -> list[str]:
        if place not in gone:
            return []
        if new := destination(place, change.files, listing):
            return [new]
        if "/" not in place and any(f"/{place}/" in f"/{path}/" for path in listing()):
            return []
        return list(later_names(place, change))

    left = {file.old_path for file in change.files if file.old_path and file.status == "renamed"}
    notices = [
        f"{detector.lesson_id} looks in {place}, which this change empties into other folders. "
        f"Give it new paths with `okl update {detector.lesson_id} --path`."
        for detector in engine.detectors
        for place in gone.intersection(map(place_named, detector.paths))
        if any(lies_in(place, old) for old in left) and not moved_to(place)
    ]
    return Engine(following(d, moved_to) if d in wanted else d for d in engine.detectors), notices


def _last_change(places: Collection[str], change: CheckoutChange) -> str | None:
    spellings = [f":(literal){place}" for place in places] + [f"*/{p}/*" for p in places if "/" not in p]
    return git.ask("rev-list", "-1", change.tip, "--", *spellings, cwd=change.after.root)


def later_names(place: str, change: CheckoutChange) -> Iterator[str]:
    root = change.after.root
    for _ in range(_MOST_RENAMES):
        commit = _last_change([place], change)
        files: list[FileDiff] = renames_by(root, commit) if commit else []
        new = commit and destination(place, files, Commit(root, commit).blobs)
        if not (new := new or destination(place, change.files, change.after.blobs)):
            return
        yield (place := new)
        if change.after.existing([place]):
            return
