"""Try a task, a diff or a log. Nothing of it is stored, and it counts as no briefing."""

import io

from app.dashboard.replies import Reply, page
from app.dashboard.visit import REPO, Visit, shows, takes
from okl.briefing import serving
from okl.ci.explain import explain
from okl.errors import Invalid
from okl.gate.serving import GateRequest, check_diff
from okl.repos.tables import Repo


@shows(f"{REPO}/try")
def form(request: Visit) -> Reply:
    return page(request, "trial", _repo(request), briefing=None)


@takes(f"{REPO}/try")
def run(request: Visit) -> Reply:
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


def _repo(request: Visit) -> Repo:
    with request.service.read() as db:
        return request.repo(db)


routes = [form, run]
