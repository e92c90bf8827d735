"""Share a lesson with every repository of its organisation. The caller has checked for the admin role."""

from okl.base.errors import Conflict
from okl.engine.lessons.values import LIVE
from okl.platform.store.session import Db
from okl.records.lessons.history import Cause, log_change
from okl.records.lessons.refresh import publish, refresh_lesson
from okl.records.lessons.tables import WORDING, Lesson
from okl.records.repos.registry import lock_repo


def set_shared(db: Db, lesson: Lesson, shared: bool, actor: str) -> None:
    organisation = lock_repo(db, lesson.repo_id).owner if shared else None
    if organisation == lesson.shared_with:
        return
    if shared and lesson.state not in LIVE:
        raise Conflict(f"{lesson.label} is {lesson.state}. Only a candidate or active lesson can be shared.")
    cause = Cause(f"Shared with {organisation}." if shared else "No longer shared.", actor)
    log_change(
        db, lesson, "sharing", cause, {"shared_with": lesson.shared_with}, {"shared_with": organisation}
    )
    publish(db, lesson)  # for the organisation that loses it
    lesson.shared_with = organisation
    if shared:
        lesson.edited = sorted(WORDING)  # the admin shared these words, not whatever its thread comes to say
    refresh_lesson(db, lesson)
