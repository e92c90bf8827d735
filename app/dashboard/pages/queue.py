"""The review queue."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from app.dashboard.replies import Notice, Reply, done, page
from app.dashboard.request import REPO, PageRequest, get, post
from app.dashboard.templating import counted
from okl.admin.triage.decisions import UndoReceipt, Verdict, decide, take_back
from okl.admin.triage.queues import QUEUES, QueueName, queue_sizes
from okl.base.errors import Invalid
from okl.records.lessons.curation import LessonEdit
from okl.records.lessons.listing import waiting_authors

PAGE_SIZE = 20
# Their receipts must fit in a cookie.
MOST_AT_ONCE = 30
_MOST_PAGES = 100


class QueueQuery(Struct):
    queue: QueueName | None = None
    page: Annotated[int, Meta(ge=1, le=_MOST_PAGES)] = 1


class DecisionRequest(Struct):
    queue: QueueName
    verdict: Verdict
    keys: Annotated[list[Annotated[str, Meta(max_length=40)]], Meta(max_length=MOST_AT_ONCE)]


@get(f"{REPO}/queue")
def show(request: PageRequest) -> Reply:
    asked, who = request.read(QueueQuery), request.visitor.acting
    with request.service.read() as db:
        repo = request.repo(db, "maintainer")
        sizes = queue_sizes(db, who, repo.id)
        name = asked.queue or max(sizes, key=lambda each: sizes[each] > 0)
        who.require(QUEUES[name].role)
        last = min(max(-(-sizes[name] // PAGE_SIZE), 1), _MOST_PAGES)
        number = min(asked.page, last)
        items = QUEUES[name].first(db, repo.id, number * PAGE_SIZE)[(number - 1) * PAGE_SIZE :]
        authors = waiting_authors(db, repo.id) if name == "waiting" else []
    paging = {"number": number, "last": last}
    return page(request, "queue", repo, sizes=sizes, queue=name, items=items, authors=authors, **paging)


@post("/queue/decide")
def take_decision(request: PageRequest) -> Reply:
    """All of the items or, if one is refused, none."""
    asked = request.read(DecisionRequest, keys=list(dict.fromkeys(request.texts("key"))))
    if not asked.keys:
        raise Invalid("Select at least one item first.")
    edit = (
        LessonEdit(title=request.text("title"), body=request.text("body"))
        if "title" in request.sent
        else None
    )
    with request.service.write() as db:
        receipts = [
            decide(db, request.visitor.acting, asked.queue, key, asked.verdict, edit) for key in asked.keys
        ]
    verb = "Rejected" if asked.verdict == "reject" else "Accepted"
    return done(request, Notice(f"{verb} {counted(len(receipts), 'item')}.", receipts))


@post("/queue/undo")
def undo_decision(request: PageRequest) -> Reply:
    try:
        kind = Annotated[list[UndoReceipt], Meta(max_length=MOST_AT_ONCE)]
        receipts = msgspec.json.decode(request.text("receipts"), type=kind)
    except msgspec.DecodeError:
        raise Invalid("That does not name a decision.") from None
    with request.service.write() as db:
        for receipt in reversed(receipts):
            take_back(db, request.visitor.acting, receipt)
    return done(request, "Undone.")


routes = [show, take_decision, undo_decision]
