"""Check runs and commit statuses, kept in `repo.state["check_runs"]` and `repo.state["statuses"]` by id."""

from tests.fake_github.routing import REPO, Refusal, found, paged, reply, route


def check_runs(repo, sha):
    """Oldest first. Each also holds all its `annotations` so far."""
    return [run for run in repo.state["check_runs"].values() if run["head_sha"] == sha]


def statuses(repo, sha):
    """Oldest first."""
    return [status for status in repo.state["statuses"].values() if status["sha"] == sha]


def _without(item, *hidden):
    return {key: value for key, value in item.items() if key not in hidden}


def _shown(run):
    return _without(run, "annotations", "actions")


def _update(run, fields):
    output = fields.get("output", {})
    annotations = output.get("annotations", [])
    if len(annotations) > 50 or any(len(output.get(key, "")) > 65535 for key in ("summary", "text")):
        raise Refusal(422, "Validation Failed")
    run["annotations"] += annotations  # updates append, as on GitHub
    run["output"] |= _without(output, "annotations") | {"annotations_count": len(run["annotations"])}
    run |= _without(fields, "output") | ({"status": "completed"} if "conclusion" in fields else {})
    return _shown(run)


@route("POST", f"{REPO}/check-runs", "checks:write")
def create_check_run(request):
    if not request.caller.installation:
        raise Refusal(403, "You must authenticate via a GitHub App.")
    if not request.repo.resolve(request.json["head_sha"]):
        raise Refusal(422, "No commit found for SHA")
    run = {"id": request.hub.next_id(), "status": "queued", "conclusion": None, "external_id": ""}
    run |= {"output": {}, "annotations": [], "app": request.caller.installation.app.json()}
    shown = _update(run, request.json)
    request.repo.state["check_runs"][run["id"]] = run
    return reply(shown, 201)


@route("PATCH", f"{REPO}/check-runs/<int:run_id>", "checks:write")
def update_check_run(request, run_id):
    return _update(found(request.repo.state["check_runs"].get(run_id)), request.json)


@route("GET", f"{REPO}/check-runs/<int:run_id>", "checks:read")
def get_check_run(request, run_id):
    return _shown(found(request.repo.state["check_runs"].get(run_id)))


@route("GET", f"{REPO}/check-runs/<int:run_id>/annotations", "checks:read")
def list_annotations(request, run_id):
    return paged(request, found(request.repo.state["check_runs"].get(run_id))["annotations"])


@route("GET", f"{REPO}/commits/<ref>/check-runs", "checks:read")
def list_check_runs(request, ref):
    runs = reversed(check_runs(request.repo, found(request.repo.resolve(ref)).sha))
    name = request.args.get("check_name")
    return paged(request, [_shown(run) for run in runs if name in (None, run["name"])], "check_runs")


@route("POST", f"{REPO}/statuses/<sha>", "statuses:write")
def create_status(request, sha):
    if len(request.json.get("description") or "") > 140 or not request.repo.resolve(sha):
        raise Refusal(422, "Validation Failed")
    status = {
        "id": request.hub.next_id(),
        "context": "default",
        "created_at": request.hub.tick(),
        **request.json,
    }
    request.repo.state["statuses"][status["id"]] = status | {"sha": sha}
    return reply(status, 201)


@route("GET", f"{REPO}/commits/<ref>/statuses", "statuses:read")
def list_statuses(request, ref):
    newest_first = reversed(statuses(request.repo, found(request.repo.resolve(ref)).sha))
    return paged(request, [_without(status, "sha") for status in newest_first])
