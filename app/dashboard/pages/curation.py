"""Record, edit and curate a lesson, its detector and its proof."""

from collections.abc import Callable
from urllib.parse import urlsplit

import msgspec
from litestar.handlers import HTTPRouteHandler

from app.dashboard.replies import Notice, Reply, done, own_path, page
from app.dashboard.request import REPO, PageRequest, get, post
from app.request_types import (
    DismissRequest,
    EnforceRequest,
    LinkRequest,
    RetireRequest,
    SplitRequest,
    UndoRequest,
)
from okl.admin.triage.decisions import UndoReceipt, decisions_after
from okl.admin.triage.queues import preview_merge
from okl.base.errors import Invalid
from okl.base.json import as_json
from okl.enforce.detectors import findings
from okl.enforce.detectors.objections import misses_its_examples, objections_to
from okl.enforce.proofs.recording import forget
from okl.engine.lessons.values import Draft
from okl.platform.store.session import Db
from okl.records.access.principal import Role
from okl.records.detectors import changes
from okl.records.lessons import curation, links
from okl.records.lessons.history import latest_entry
from okl.records.lessons.revisions import require_no_clash, words_at
from okl.records.lessons.sharing import set_shared
from okl.records.lessons.tables import Lesson
from okl.records.lessons.undo import undo
from okl.records.lessons.views import view_of
from okl.records.repos.tables import Repo
from okl.serve.briefing.outcomes import OutcomeReport, report_outcome

# Its last argument is the visitor's name. It may return another lesson, to show next.
Action = Callable[[PageRequest, Db, Lesson, str], Lesson | None]


@get(f"{REPO}/lessons/new")
def blank_form(request: PageRequest) -> Reply:
    with request.service.read() as db:
        return page(
            request, "lesson_form", request.repo(db, "maintainer"), lesson=None, words=Draft(title="")
        )


@post(f"{REPO}/lessons")
def record(request: PageRequest) -> Reply:
    with request.service.write() as db:
        lesson = curation.record(db, request.repo(db, "maintainer"), _draft(request), request.visitor.name)
    return done(request, f"Recorded {lesson.label}. It is active.", f"/lessons/{lesson.label}")


@get("/lessons/{id:str}/edit")
def filled_form(request: PageRequest) -> Reply:
    with request.service.read() as db:
        view = view_of(db, lesson := request.lesson(db, "maintainer"))
        came_from = urlsplit(request.headers.get("referer", ""))._replace(scheme="", netloc="").geturl()
        back = own_path(came_from) if came_from.startswith("/r/") else f"/lessons/{lesson.label}"
        repo = db.get_one(Repo, lesson.repo_id)
        return page(request, "lesson_form", repo, lesson=view, words=view, back=back)


@get("/lessons/{id:str}/merge")
def merge_form(request: PageRequest) -> Reply:
    with request.service.read() as db:
        lesson = request.lesson(db, "maintainer")
        other = request.lesson(db, "maintainer", request.text("other").strip())
        if other.id == lesson.id or other.repo_id != lesson.repo_id:
            raise Invalid("A merge takes two different lessons of one repository.")
        ways = [
            (view_of(db, kept), preview_merge(db, copy, kept))
            for copy, kept in ((lesson, other), (other, lesson))
        ]
        return page(request, "merge", db.get_one(Repo, lesson.repo_id), ways=ways)


def action(path: str, notice: str, role: Role = "maintainer") -> Callable[[Action], HTTPRouteHandler]:
    def register(change: Action) -> HTTPRouteHandler:
        @post(f"/lessons/{{id:str}}/{path}")
        def handle(request: PageRequest) -> Reply:
            with request.service.write() as db:
                lesson = request.lesson(db, role)
                latest = latest_entry(db)
                shown = change(request, db, lesson, request.visitor.name) or lesson
                made = [] if path == "undo" else decisions_after(db, lesson, latest)
                text = notice.format(lesson=shown) + _remark(path, db, shown)
            receipts = [UndoReceipt("heard", "accept", lesson.label, made)] if made else []
            return done(request, Notice(text, receipts), f"/lessons/{shown.label}")

        return handle

    return register


@action("edit", "Saved {lesson.label}.")
def edit(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    """Learning leaves edited fields alone, so only those that differ count."""
    read = words_at(db, lesson, request.text("revision"))
    draft, known = as_json(_draft(request)), as_json(read)
    if (example := known["example"]) and draft["example"] == example | {"after": example["after"] or None}:
        draft["example"] = example  # a form cannot tell a deletion from no remedy
    changed = {name: new for name, new in draft.items() if new != known[name]}
    require_no_clash(lesson, read, changed)
    if changed:
        curation.edit(db, lesson, msgspec.convert(changed, curation.LessonEdit), actor)


@action("approve", "Approved {lesson.label}.")
def approve(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    curation.approve(db, lesson, actor, request.text("revision"))


@action("enable", "Enabled {lesson.label}.")
def enable(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    curation.enable(db, lesson, actor)


@action("disable", "Dropped {lesson.label}.")
def disable(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    curation.disable(db, lesson, actor, request.text("reason"))


@action("retire", "Retired {lesson.label}.")
def retire(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    asked = request.read(
        RetireRequest, reason=request.text("reason"), by=request.text("other").strip() or None
    )
    successor = request.lesson(db, "maintainer", asked.by) if asked.by else None
    curation.retire(db, lesson, actor, asked.kind, asked.reason, successor)


@action("merge", "Merged into {lesson.label}.")
def merge(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> Lesson:
    curation.merge(db, lesson, into := _other(request, db), actor)
    return into


@action("split", "Those sources are now {lesson.label}.")
def split(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> Lesson:
    return curation.split(
        db, lesson, request.read(SplitRequest, sources=request.texts("sources")).sources, actor
    )


@action("undo", "Undid that change to {lesson.label}.")
def undo_change(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    undo(db, lesson, actor, request.read(UndoRequest).change)


@action("share", "Sharing was changed.", "admin")
def share(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    set_shared(db, lesson, request.text("shared") == "true", actor)


@action("link", "Linked.")
def link(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    links.link(db, lesson, _other(request, db), request.read(LinkRequest).kind)


@action("unlink", "The link was removed.")
def unlink(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    links.set_dismissed(db, lesson, _other(request, db), None)


@action("outcome", "Noted.")
def report(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    said = request.read(OutcomeReport, repo=db.get_one(Repo, lesson.repo_id).name, lesson_id=lesson.label)
    report_outcome(db, request.visitor.acting, said)


@action("detector", "The pattern was saved. Its backtest follows in about a minute.")
def set_detector(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    given = {"paths": request.lines("paths"), "pattern": request.text("pattern")}
    changes.attach(db, lesson, request.read(changes.NewDetector, **given), actor)


@action("detector/enforce", "The detector's level was set.")
def enforce(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    changes.enforce(
        db, lesson, request.read(EnforceRequest, level=request.text("level") or "auto").ordered, actor
    )


@action("detector/dismiss", "The finding was dismissed.")
def dismiss(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    asked = request.read(DismissRequest, reason=request.text("reason"))
    findings.dismiss(db, lesson, asked.pr, actor, asked.reason)


@action("detector/remove", "The detector was removed.")
def remove_detector(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    changes.remove(db, lesson, actor)


@action("proof/forget", "{lesson.label} is unverified again.")
def forget_proof(request: PageRequest, db: Db, lesson: Lesson, actor: str) -> None:
    forget(db, db.get_one(Repo, lesson.repo_id), lesson)


def _remark(path: str, db: Db, lesson: Lesson) -> str:
    """What someone who has just acted would not expect."""
    if path in ("approve", "enable") and lesson.state not in ("active", "candidate"):
        return f" {lesson.reason}"
    if path == "detector":
        detector = changes.require_detector(db, lesson).detector
        if misses_its_examples(detector, objections_to(db, lesson)):
            return " It misses the lesson's own example, so check it for a typo."
    return ""


def _other(request: PageRequest, db: Db) -> Lesson:
    return request.lesson(db, "maintainer", request.text("other"))


def _draft(request: PageRequest) -> Draft:
    path, before, after = request.text("example_path").strip(), request.text("before"), request.text("after")
    example = {"path": path, "before": before, "after": after or None} if before or after else None
    return request.read(Draft, title=request.text("title"), paths=request.lines("paths"), example=example)
