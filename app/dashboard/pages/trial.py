"""Try a task, a diff or a log. Nothing of it is stored, and it counts as no briefing."""

import io
import re
from collections import Counter

from app.dashboard.replies import Reply, page
from app.dashboard.request import REPO, PageRequest, get, post
from okl.base.errors import Invalid
from okl.enforce.gate.serving import GateRequest, check_diff
from okl.engine.ci.explain import explain
from okl.records.repos.tables import Repo
from okl.serve.briefing import serving

_MOST_LINES, _WIDEST = 3, 200


@get(f"{REPO}/try")
def form(request: PageRequest) -> Reply:
    return page(request, "trial", _repo(request), briefing=None)


@post(f"{REPO}/try")
def run(request: PageRequest) -> Reply:
    repo, service, reader = _repo(request), request.service, request.visitor.reading
    diff, log, paths = request.text("diff"), request.text("error"), request.lines("paths")
    if not (request.text("task").strip() or diff.strip() or log.strip() or paths):
        raise Invalid("Give a task, a diff, a log or some paths to try.")
    # A diff's last line may be a single space, so it goes on unstripped.
    asked = request.read(serving.Request, repo=repo.name, diff=diff, paths=paths, log=False)
    briefing, typed = serving.brief(service, reader, asked), f"{diff}\n{log}".split("\n")
    return page(
        request,
        "trial",
        repo,
        briefing=briefing,
        matched={lesson.id: _matched_lines(lesson.reason, typed) for lesson in briefing.lessons},
        gate=check_diff(service, reader, GateRequest(repo.name, diff, advice=False))
        if diff.strip()
        else None,
        explained=explain(io.BytesIO(log.encode())) if log.strip() else None,
    )


def _matched_lines(reason: str, typed: list[str]) -> list[str]:
    """The lines with the most of the words that a lesson's reason quotes."""
    quoted = set(re.findall(r"`(\w+)`", reason))
    shared = {line: len(quoted.intersection(re.findall(r"\w+", line))) for line in typed} if quoted else {}
    return [line[:_WIDEST] for line, count in Counter(shared).most_common(_MOST_LINES) if count]


def _repo(request: PageRequest) -> Repo:
    with request.service.read() as db:
        return request.repo(db)
