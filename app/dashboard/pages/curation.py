"""Record, edit and curate a lesson, its detector and its proof."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from litestar.handlers import HTTPRouteHandler
from msgspec import Meta, Struct

from app.dashboard.replies import Reply, done, page
from app.dashboard.visit import REPO, Visit, shows, takes
from okl.access.principal import Role
from okl.briefing.outcomes import Report, report_outcome
from okl.detectors import changes, findings
from okl.gate.values import Level
from okl.lessons import curation, links
from okl.lessons.checks import require_revision
from okl.lessons.sharing import set_shared
from okl.lessons.tables import Lesson, as_json
from okl.lessons.undo import undo
from okl.lessons.values import Draft, Retirement
from okl.lessons.views import view_of
from okl.proofs.recording import forget
from okl.repos.registry import GitHubId
from okl.repos.tables import Repo
from okl.store.session import Db

# Its last argument is the visitor's name. It may return another lesson, to show next.
Action = Callable[[Visit, Db, Lesson, str], Lesson | None]


class Choices(Struct):
    """The inputs of these forms that are not plain text."""

    how: Retirement = "obsolete"
    relation: Literal["related", "conflict"] = "related"
    level: Level | None = None
    change: GitHubId | None = None
    pr: GitHubId | None = None
    sources: Annotated[list[GitHubId], Meta(max_length=1000)] = []


@shows(f"{REPO}/lessons/new")
def blank_form(request: Visit) -> Reply:
    with request.service.read() as db:
        return page(
            request, "lesson_form", request.repo(db, "maintainer"), lesson=None, words=Draft(title="")
        )


@takes(f"{REPO}/lessons")
def record(request: Visit) -> Reply:
    with request.service.write() as db:
        lesson = curation.record(db, request.repo(db, "maintainer"), _draft(request), request.visitor.name)
    return done(request, f"Recorded {lesson.label}. It is active.", f"/lessons/{lesson.label}")


@shows("/lessons/{id:str}/edit")
def filled_form(request: Visit) -> Reply:
    with request.service.read() as db:
        view = view_of(db, lesson := request.lesson(db, "maintainer"))
        return page(request, "lesson_form", db.get_one(Repo, lesson.repo_id), lesson=view, words=view)


routes = [blank_form, record, filled_form]


def action(path: str, notice: str, role: Role = "maintainer") -> Callable[[Action], HTTPRouteHandler]:
    def register(change: Action) -> HTTPRouteHandler:
        @takes(f"/lessons/{{id:str}}/{path}")
        def handle(request: Visit) -> Reply:
            with request.service.write() as db:
                lesson = request.lesson(db, role)
                shown = change(request, db, lesson, request.visitor.name) or lesson
            return done(request, notice.format(lesson=shown), f"/lessons/{shown.label}")

        routes.append(handle)
        return handle

    return register


@action("edit", "Saved.")
def edit(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    """Learning leaves edited fields alone, so only those that differ count."""
    require_revision(lesson.draft, request.text("revision"))
    draft, known = _draft(request), as_json(lesson.draft)
    changed: dict[str, Any] = {
        name: getattr(draft, name) for name, new in as_json(draft).items() if new != known[name]
    }
    if changed:
        curation.edit(db, lesson, curation.Edit(**changed), actor)


@action("approve", "Approved. {lesson.label} is {lesson.state}.")
def approve(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    curation.approve(db, lesson, actor, request.text("revision"))


@action("enable", "Enabled. {lesson.label} is {lesson.state}.")
def enable(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    curation.enable(db, lesson, actor)


@action("disable", "Disabled.")
def disable(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    curation.disable(db, lesson, actor, request.text("reason"))


@action("retire", "Retired.")
def retire(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    successor = _other(request, db) if request.text("other").strip() else None
    curation.retire(db, lesson, actor, request.read(Choices).how, request.text("reason"), successor)


@action("merge", "Merged into {lesson.label}.")
def merge(request: Visit, db: Db, lesson: Lesson, actor: str) -> Lesson:
    curation.merge(db, lesson, into := _other(request, db), actor)
    return into


@action("split", "Those sources are now {lesson.label}.")
def split(request: Visit, db: Db, lesson: Lesson, actor: str) -> Lesson:
    return curation.split(db, lesson, request.read(Choices, sources=request.texts("sources")).sources, actor)


@action("undo", "Undone.")
def undo_change(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    undo(db, lesson, actor, request.read(Choices).change)


@action("share", "Sharing was changed.", "admin")
def share(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    set_shared(db, lesson, request.text("shared") == "true", actor)


@action("link", "Linked.")
def link(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    links.link(db, lesson, _other(request, db), request.read(Choices).relation)


@action("unlink", "The link was removed.")
def unlink(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    links.set_dismissed(db, lesson, _other(request, db), None)


@action("outcome", "Noted.")
def report(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    said = request.read(Report, repo=db.get_one(Repo, lesson.repo_id).name, lesson_id=lesson.label)
    report_outcome(db, request.visitor.acting, said)


@action("detector", "The pattern was saved. Its backtest follows in about a minute.")
def set_detector(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    given = {"paths": request.lines("paths"), "pattern": request.text("pattern")}
    changes.attach(db, lesson, request.read(changes.NewDetector, **given), actor)


@action("detector/enforce", "The detector's level was set.")
def enforce(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    changes.enforce(db, lesson, request.read(Choices).level, actor)


@action("detector/dismiss", "The finding was dismissed.")
def dismiss(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    findings.dismiss(db, lesson, request.read(Choices).pr, actor, request.text("reason"))


@action("detector/remove", "The detector was removed.")
def remove_detector(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    changes.remove(db, lesson, actor)


@action("proof/forget", "{lesson.label} is unverified again.")
def forget_proof(request: Visit, db: Db, lesson: Lesson, actor: str) -> None:
    forget(db, db.get_one(Repo, lesson.repo_id), lesson)


def _other(request: Visit, db: Db) -> Lesson:
    return request.lesson(db, "maintainer", request.text("other"))


def _draft(request: Visit) -> Draft:
    path, before, after = request.text("example_path").strip(), request.text("before"), request.text("after")
    example = {"path": path, "before": before, "after": after or None} if before or after else None
    return request.read(Draft, title=request.text("title"), paths=request.lines("paths"), example=example)
