"""Take in what was gathered: follow moved folders, judge what needs no reader, and leave the rest for one."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
from sqlalchemy import select

from okl.base.errors import Invalid, TooLarge
from okl.base.json import as_json
from okl.base.text.sanitise import clean_value
from okl.engine.checkup.values import Dossier, remedy_digest, words_revision
from okl.engine.gate.renames import followed
from okl.engine.lessons.validation import checked_fields
from okl.engine.lessons.values import Checked, Quotation
from okl.learn.checkup.claims import IS_CHECKABLE
from okl.learn.checkup.tables import Checkup
from okl.platform.store.session import Db
from okl.records.lessons.history import Cause
from okl.records.lessons.people import has_approved_words
from okl.records.lessons.refresh import refresh_lesson, rewrite
from okl.records.lessons.tables import Lesson


def file_dossiers(db: Db, repo_id: int, dossiers: Sequence[Dossier], as_of: float, for_reader: bool) -> None:
    """The repository is locked. Unless `for_reader`, no excerpt is kept, so none can reach one."""
    ids = [each.id for each in dossiers]
    checkable = select(Lesson).where(Lesson.id.in_(ids), Lesson.repo_id == repo_id, IS_CHECKABLE)
    lessons = {each.id: each for each in db.scalars(checkable)}
    checkups = {
        each.lesson_id: each for each in db.scalars(select(Checkup).where(Checkup.lesson_id.in_(ids)))
    }
    for given in dossiers:
        if (lesson := lessons.get(given.id)) and words_revision(lesson.title, lesson.body) == given.revision:
            checkup = checkups.setdefault(
                lesson.id, Checkup(lesson_id=lesson.id, repo_id=repo_id, judged=False)
            )
            # A checkout that is behind would bring back what newer code has outdated.
            if checkup.revision != given.revision or checkup.as_of <= as_of:
                dossier, checkup.as_of = _cleaned(given), min(as_of, db.now)
                _follow(db, lesson, dossier.moves)
                _file(db, lesson, checkup, dossier, for_reader)


def set_verdict(db: Db, lesson: Lesson, checked: Checked, quotation: Quotation | None) -> None:
    if (lesson.checked, lesson.checked_by) != (checked, quotation):
        lesson.checked = checked
        lesson.checked_file, lesson.checked_line, lesson.checked_text = msgspec.structs.astuple(
            quotation or Quotation("", 0, "")
        )
        refresh_lesson(db, lesson)


def set_stale_example(db: Db, lesson: Lesson, remedy: str, quotation: Quotation | None) -> None:
    """With a quotation, the lesson goes without this example. With none, it has its example back."""
    stale = remedy_digest(remedy) if quotation else ""
    if stale == lesson.stale_remedy or "example" in lesson.edited or has_approved_words(db, lesson):
        return
    lesson.stale_remedy, reworded = stale, False
    if quotation and remedy_digest((lesson.example or {}).get("after") or "") == stale:
        cause = Cause(f"Its example is out of date: see {quotation.file}:{quotation.line}.")
        reworded = rewrite(db, lesson, {"example": None}, cause)
    refresh_lesson(db, lesson, reworded=reworded)


def _cleaned(dossier: Dossier) -> Dossier:
    moves = dict(clean_value(list(dossier.moves.items())))
    try:
        return msgspec.convert(clean_value(as_json(dossier)) | {"moves": moves}, Dossier)
    except msgspec.ValidationError as error:
        raise Invalid(f"The evidence for lesson {dossier.id} is not valid: {error}.") from None


def _file(db: Db, lesson: Lesson, checkup: Checkup, dossier: Dossier, for_reader: bool) -> None:
    is_reworded = checkup.revision not in (None, dossier.revision)
    lost_its_ground = lesson.checked_by is not None and dossier.quoted is None
    if checkup.digest != dossier.digest or lost_its_ground:
        checkup.revision, checkup.digest, checkup.judged = dossier.revision, dossier.digest, False
        checkup.evidence = None
    if not checkup.judged and for_reader and dossier.excerpts:
        checkup.evidence = as_json(dossier)
    db.add(checkup)
    if not dossier.remedy:
        set_stale_example(db, lesson, "", None)
    if dossier.deprecated and not checkup.judged:
        set_verdict(db, lesson, "outdated", dossier.deprecated)
    elif checkup.judged or (not is_reworded and _still_bears(dossier)):
        set_verdict(db, lesson, msgspec.convert(lesson.checked, Checked), dossier.quoted)
    else:
        set_verdict(db, lesson, "", None)


def _still_bears(dossier: Dossier) -> bool:
    """Until a reader has looked again, a verdict stands while its line is among the lesson's evidence."""
    line = dossier.quoted
    return line is not None and any(
        each.file == line.file and 0 <= line.line - each.line < len(each.lines) for each in dossier.excerpts
    )


def _follow(db: Db, lesson: Lesson, found: dict[str, list[str]]) -> None:
    """Each move is followed once, so a path that a person then takes out stays out."""
    known = lesson.moves or {}
    new = {old: [each for each in later if each not in known.get(old, ())] for old, later in found.items()}
    if not any(new.values()):
        return
    with suppress(Invalid, TooLarge):  # a scope that cannot grow stays as it is
        paths = checked_fields({"paths": list(followed(lesson.paths, lambda old: new.get(old, ())))})
        lesson.moves = known | {old: [*known.get(old, ()), *later] for old, later in new.items()}
        refresh_lesson(db, lesson, reworded=rewrite(db, lesson, paths, Cause("Its folder has moved.")))
