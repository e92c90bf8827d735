"""The review queue."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from app.dashboard.replies import Notice, Reply, done, page
from app.dashboard.request import REPO, PageRequest, get, post
from app.dashboard.templating import counted
from okl.admin.triage.decisions import UndoReceipt, Verdict, decide, take_back
from okl.admin.triage.queues import QUEUES, QueueName, queue_sizes, waiting_items
from okl.base.errors import Invalid
from okl.learn.reader.progress import reader_progress
from okl.records.lessons.curation import LessonEdit
from okl.records.lessons.listing import waiting_authors

PAGE_SIZE = 20
# Their receipts must fit in a cookie.
MOST_AT_ONCE = 30
_MOST_PAGES = 100
# What accepting and rejecting are reported as.
_VERBS = {
    "outdated": ("{all} still holds", "Retired {all}"),
    "conflicts": ("Settled the conflict of {all}", "{all} do not conflict"),
    "heard": ("Approved {all}", "Dropped {all}"),
    "blocking": ("{all} now blocks", "{all} goes on warning"),
    "proposals": ("Accepted {all}", "Rejected {all}"),
    "dropped": ("Brought back {all}", "{all} stays dropped"),
    "duplicates": ("Merged {all}", "Kept both {all}"),
    "waiting": ("Approved {all}", "Dropped {all}"),
    "promotions": ("Shared the point of {all}", "Kept {all} apart"),
}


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
        if asked.queue:
            who.require(QUEUES[asked.queue].role)
        listed = {asked.queue: sizes[asked.queue]} if asked.queue else sizes
        last = min(max(-(-sum(listed.values()) // PAGE_SIZE), 1), _MOST_PAGES)
        number = min(asked.page, last)
        items = waiting_items(db, repo.id, listed, (number - 1) * PAGE_SIZE, number * PAGE_SIZE)
        authors = waiting_authors(db, repo.id) if asked.queue == "waiting" else []
        return page(
            request,
            "queue",
            repo,
            sizes=sizes,
            only=asked.queue,
            items=items,
            number=number,
            more=number < last,
            authors=authors,
            reading=reader_progress(db, repo.id),
        )


@post("/queue/decide")
def take_decision(request: PageRequest) -> Reply:
    """All of the items or, if one is refused, none."""
    asked = request.read(DecisionRequest, keys=list(dict.fromkeys(request.texts("key"))))
    if not asked.keys:
        raise Invalid("Select at least one item first.")
    typed = {name: request.text(name) for name in ("title", "body") if name in request.sent}
    edit = msgspec.convert(typed, LessonEdit) if typed else None
    with request.service.write() as db:
        receipts = [
            decide(db, request.visitor.acting, asked.queue, key, asked.verdict, edit) for key in asked.keys
        ]
        approves = asked.queue in ("heard", "waiting") and asked.verdict == "accept"
        lessons = [request.lesson(db, "maintainer", label) for label in _labels(receipts) if approves]
        held = [
            f"{each.label} is not active yet. {each.reason}" for each in lessons if each.state != "active"
        ]
    verb = _VERBS[asked.queue][asked.verdict == "reject"]
    text = verb.format(all=_named(receipts))
    return done(request, Notice(" ".join([f"{text}.", *held[:1]]), receipts))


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
    return done(request, f"Undid the decision on {_named(receipts)}.")


def _labels(receipts: list[UndoReceipt]) -> list[str]:
    return [part[:20] for each in receipts for part in each.key.split(":")[:2] if re.match("[LP]-", part)]


def _named(receipts: list[UndoReceipt]) -> str:
    labels = _labels(receipts)
    return " and ".join(labels) if 0 < len(labels) <= 2 else counted(len(receipts), "lesson")
