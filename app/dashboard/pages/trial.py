"""Try a task, a diff or a log. Nothing of it is stored, and it counts as no briefing."""

import io

from app.dashboard.replies import Reply, page
from app.dashboard.request import REPO, PageRequest, get, post
from okl.base.errors import Invalid
from okl.enforce.gate.serving import GateRequest, check_diff
from okl.engine.ci.explain import explain
from okl.records.repos.tables import Repo
from okl.serve.briefing import serving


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
    asked = request.read(serving.Request, repo=repo.name, diff=diff, paths=paths, explain=True, log=False)
    return page(
        request,
        "trial",
        repo,
        briefing=serving.brief(service, reader, asked),
        gate=check_diff(service, reader, GateRequest(repo.name, diff, advice=False))
        if diff.strip()
        else None,
        explained=explain(io.BytesIO(log.encode())) if log.strip() else None,
    )


def _repo(request: PageRequest) -> Repo:
    with request.service.read() as db:
        return request.repo(db)


routes = [form, run]
