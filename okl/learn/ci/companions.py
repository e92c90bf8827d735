"""Where changing A without B keeps failing, a detector can say so before the push."""

from collections.abc import Sequence
from posixpath import commonpath, dirname

from sqlalchemy import select

from okl.base.scope import literal_pattern
from okl.engine.ci.curation import Diagnosis
from okl.engine.ci.drafting import patterns_for, remedies_of
from okl.engine.detectors.values import Drafted
from okl.engine.gate.validation import validate
from okl.engine.gate.values import Detector
from okl.learn.ci.tables import CiFailure
from okl.platform.store.session import Db
from okl.records.detectors.changes import find_detector, store_draft
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.tables import Lesson, Source
from okl.records.reviews.tables import Pull


def draft_companion(db: Db, lesson: Lesson) -> None:
    failures = db.scalars(
        select(CiFailure)
        .select_from(Source)
        .outerjoin(CiFailure, Source.id == CiFailure.source_id)
        .join(Pull, ON_ITS_PULL)
        .where(Source.lesson_id == lesson.id, Source.trusted, ~Source.withdrawn)
        .where(Source.kind == "ci", Pull.state == "merged", ~Pull.reverted)
    ).all()
    by_pull = {
        each.pr: found
        for each in failures
        if each and each.pr and (found := each.finding) and found.forgotten
    }
    detector = companion_for(list(by_pull.values()))
    stored = find_detector(db, lesson)
    if detector:
        store_draft(db, lesson, Drafted(validate(detector), "ci", tuple(sorted(by_pull))))
    elif stored and stored.origin == "ci" and all(failures):  # an imported source has no failure to judge by
        store_draft(db, lesson, None)


def companion_for(findings: Sequence[Diagnosis]) -> Detector | None:
    """Takes one finding from each pull request. What they do not share was incidental."""
    if len(findings) < 2:
        return None
    triggers = _shared([finding.triggers for finding in findings])
    remedies = set.intersection(*(set(remedies_of(finding)) for finding in findings))
    if not triggers or not remedies or any("," in pattern for pattern in remedies):
        return None
    return Detector(kind="companion", pattern=",".join(sorted(remedies)), paths=tuple(triggers))


def _shared(changes: Sequence[Sequence[str]]) -> list[str]:
    """The files that every change touched, else the folders that every change touched, else one above all."""
    if files := set.intersection(*map(set, changes)):
        return patterns_for(sorted(files))
    folders = set.intersection(*({dirname(path) for path in paths} for paths in changes))
    folders = folders or {commonpath([path for paths in changes for path in paths] or [""])}
    return [f"/{literal_pattern(folder)}/" for folder in sorted(folders) if folder]
