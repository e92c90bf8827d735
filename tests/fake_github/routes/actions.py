"""GitHub Actions: runs, jobs and logs."""

from werkzeug.utils import redirect

from tests.fake_github.routing import REPO, Refusal, found, paged, route

READ = "actions:read"


def run_workflow(repo, jobs, pull=None, workflow="CI", rerun=None):
    """Finish a run on a pull request's head, or else on the default branch, and send its webhooks.

    `jobs` maps each name to its conclusion and its log; a log of None has expired.
    `rerun` is an earlier run, of which this is the next attempt.
    """
    hub = repo.hub
    head = (
        pull.json()["head"]
        if pull
        else {"sha": repo.head.sha, "ref": repo.default_branch, "repo": repo.json()}
    )
    conclusions = [conclusion for conclusion, _ in jobs.values()]
    run_id, now = rerun["id"] if rerun else hub.next_id(), hub.tick()
    shared = {"head_sha": head["sha"], "head_branch": head["ref"], "status": "completed", "created_at": now}
    shared["run_attempt"] = rerun["run_attempt"] + 1 if rerun else 1
    run = repo.state["runs"][run_id] = shared | {
        "id": run_id,
        "name": workflow,
        "event": "pull_request" if pull else "push",
        "conclusion": next((each for each in conclusions if each != "success"), "success"),
        "html_url": f"{repo.html_url}/actions/runs/{run_id}",
        "updated_at": now,
        "head_repository": head["repo"],
        "pull_requests": [{"id": pull.id, "number": pull.number}] if pull and not pull.fork else [],
    }
    for name, (conclusion, log) in jobs.items():
        job_id = hub.next_id()
        job = {
            "id": job_id,
            "run_id": run_id,
            "name": name,
            "workflow_name": workflow,
            "conclusion": conclusion,
        }
        job |= shared | {
            "html_url": f"{run['html_url']}/job/{job_id}",
            "started_at": now,
            "completed_at": now,
        }
        repo.state["jobs"][job_id], repo.state["logs"][job_id] = job, log
        _announce_job(repo, run, job)
    repo.emit("workflow_run", "github-actions[bot]", action="completed", workflow_run=run)
    return run


def _announce_job(repo, run, job):
    """Each job is also a check run, with the same id."""
    shared = ("id", "name", "head_sha", "status", "conclusion", "html_url", "started_at", "completed_at")
    check = {key: job[key] for key in shared} | {"pull_requests": run["pull_requests"]}
    check |= {
        "app": {"id": 15368, "slug": "github-actions"},
        "output": {"title": None, "summary": None, "text": None},
    }
    repo.state["check_runs"][job["id"]] = check | {"annotations": []}
    repo.emit("workflow_job", "github-actions[bot]", action="completed", workflow_job=job)
    repo.emit("check_run", "github-actions[bot]", action="completed", check_run=check)


@route("GET", f"{REPO}/actions/runs", READ)
def list_runs(request):
    wanted = {"head_sha": request.args.get("head_sha"), "head_branch": request.args.get("branch")}
    runs = reversed(request.repo.state["runs"].values())
    runs = [run for run in runs if all(value in (None, run[key]) for key, value in wanted.items())]
    return paged(request, runs, "workflow_runs")


@route("GET", f"{REPO}/actions/runs/<int:run_id>", READ)
def get_run(request, run_id):
    return found(request.repo.state["runs"].get(run_id))


@route("GET", f"{REPO}/actions/runs/<int:run_id>/jobs", READ)
@route("GET", f"{REPO}/actions/runs/<int:run_id>/attempts/<int:attempt>/jobs", READ)
def list_jobs(request, run_id, attempt=None):
    wanted = (run_id, attempt or get_run(request, run_id)["run_attempt"])
    jobs = request.repo.state["jobs"].values()
    return paged(request, [job for job in jobs if (job["run_id"], job["run_attempt"]) == wanted], "jobs")


@route("GET", f"{REPO}/actions/jobs/<int:job_id>", READ)
def get_job(request, job_id):
    return found(request.repo.state["jobs"].get(job_id))


@route("GET", f"{REPO}/actions/jobs/<int:job_id>/logs", READ)
def get_log(request, job_id):
    log = request.repo.state["logs"][get_job(request, job_id)["id"]]
    if log is None:
        raise Refusal(410, "Gone")
    return redirect(request.hub.download_link(log))
