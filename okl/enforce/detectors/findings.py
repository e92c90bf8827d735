"""Follow each finding on a pull request to its end: fixed, ignored, waived or dismissed."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import and_, select

from okl.base.errors import Invalid
from okl.base.text.sanitise import clean_code, clean_prose
from okl.engine.gate.findings import fingerprint
from okl.engine.gate.values import Detector, Report
from okl.platform.events import emit
from okl.platform.store.session import Db
from okl.records.detectors.changes import VerdictChanged, regrade, require_detector
from okl.records.detectors.tables import StoredFinding
from okl.records.lessons.signals import set_signal
from okl.records.lessons.tables import Lesson
from okl.records.reviews.tables import Pull

_AT_THE_MERGE = {"open": "ignored", "gone": "fixed", "waiving": "waived"}
# The path of a gap that is about no file in particular.
EVERYTHING = "*"
_MOST_KEPT = 500
_LONGEST_NOTE = 300


def note_findings(db: Db, repo_id: int, pr: int, detectors: Sequence[Detector], report: Report) -> None:
    """Take in the report on a pull request's newest head."""
    ran = select(Lesson.id).where(Lesson.repo_id == repo_id, Lesson.id.in_([d.id for d in detectors]))
    own = set(db.scalars(ran))
    known = {(each.lesson_id, each.fingerprint): each for each in _on_pull(db, repo_id, pr)}
    present = [*report.findings, *report.waived, *report.shadowed]
    current = {(found.detector_id, found.fingerprint): found for found in present if found.detector_id in own}
    unseen = {gap.path for gap in report.unchecked}
    for key, stored in known.items():
        if key in current or stored.fate not in _AT_THE_MERGE:
            continue
        # A finding is not fixed just because its detector went away, or its file could not be read.
        if stored.lesson_id not in own:
            db.delete(stored)
        elif unseen.isdisjoint({stored.path, EVERYTHING}):
            stored.fate = "gone"
    for (lesson_id, mark), found in list(current.items())[:_MOST_KEPT]:
        stored = known.get((lesson_id or 0, mark)) or StoredFinding(
            lesson_id=lesson_id, pr=pr, fingerprint=mark, repo_id=repo_id, fate="open", at=db.now
        )
        if stored.fate in _AT_THE_MERGE:
            # Once shown it stays counted, or a drop to `shadow` would undo its own cause.
            if not stored.shown:
                stored.shown, stored.at = found.level != "shadow", db.now
            stored.path, stored.line = clean_code(found.path), found.line
            stored.fate, stored.note = "waiving" if found.reason else "open", found.reason or ""
            db.add(stored)


def settle_findings(db: Db, pull: Pull) -> None:
    """At the merge. Only now do waivers count, so that an open pull request cannot lower a level."""
    fates: Counter[tuple[int, str]] = Counter()
    findings = _on_pull(db, pull.repo_id, pull.number)
    # Adding a waiver to a line changes its fingerprint, as does any edit that leaves the mistake in it.
    remaining = Counter((f.lesson_id, f.path) for f in findings if f.fate in ("open", "waiving"))
    for stored in findings:
        if stored.fate == "gone" and remaining[stored.lesson_id, stored.path]:
            remaining[stored.lesson_id, stored.path] -= 1
            db.delete(stored)
        elif stored.fate in _AT_THE_MERGE:
            stored.fate = _AT_THE_MERGE[stored.fate]
            fates[stored.lesson_id, stored.fate] += stored.shown
    for (lesson_id, fate), count in (+fates).items():
        key, note = f"finding:{pull.number}:{lesson_id}:{fate}", f"{count} {fate} on #{pull.number}"
        set_signal(db, db.get_one(Lesson, lesson_id), key, f"finding_{fate}", value=str(count), note=note)


def dismiss(db: Db, lesson: Lesson, pr: int | None, actor: str, reason: str, path: str = "") -> int:
    """Call a lesson's findings on a pull request wrong. Returns how many stood there.

    Where okl saw none, because the finding came from a local run, the report itself counts as one.
    """
    require_detector(db, lesson)
    if not (reason := clean_prose(reason)[:_LONGEST_NOTE]):
        raise Invalid(f"Say why the finding of {lesson.label} is wrong.")
    here = [f for f in _on_pull(db, lesson.repo_id, pr or 0) if f.lesson_id == lesson.id and f.shown]
    standing = [f for f in here if f.fate in ("open", "ignored")]
    standing = [f for f in standing if f.path == path] or standing
    for stored in standing:
        stored.fate, stored.person, stored.note, stored.at = "dismissed", actor, reason, db.now
    mark = fingerprint(lesson.label, actor, "" if pr else reason)
    if not (standing or (pr and here)):
        place = {"lesson_id": lesson.id, "repo_id": lesson.repo_id, "pr": pr or 0, "fingerprint": mark}
        db.merge(StoredFinding(**place, fate="dismissed", person=actor, note=reason, at=db.now))
    set_signal(db, lesson, f"finding:{pr or 0}:{mark}", "finding_dismissed", actor, note=reason)
    regrade(db, lesson, actor)
    if pr:
        emit(db, VerdictChanged(lesson.repo_id, pr))
    return len(standing)


def lessons_in_play(db: Db, pull: Pull) -> set[int]:
    """Those with findings on the pull request that its merge has yet to settle."""
    return {each.lesson_id for each in _on_pull(db, pull.repo_id, pull.number) if each.fate in _AT_THE_MERGE}


def dismissals(db: Db, repo_id: int, pr: int | None) -> dict[str, str]:
    """Who dismissed what and why, by fingerprint. A merge group has no `pr`: it holds any open ones."""
    on_its_pull = and_(Pull.repo_id == StoredFinding.repo_id, Pull.number == StoredFinding.pr)
    found = db.scalars(
        select(StoredFinding)
        .join(Pull, on_its_pull)
        .where(StoredFinding.repo_id == repo_id, StoredFinding.fate == "dismissed")
        .where(StoredFinding.pr == pr if pr else Pull.state == "open")
    )
    return {each.fingerprint: f"dismissed by {each.person}: {each.note}" for each in found}


def _on_pull(db: Db, repo_id: int, pr: int) -> list[StoredFinding]:
    return list(
        db.scalars(select(StoredFinding).where(StoredFinding.repo_id == repo_id, StoredFinding.pr == pr))
    )
