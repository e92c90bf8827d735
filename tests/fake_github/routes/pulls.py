"""Pull requests."""

from tests.fake_github.routing import REPO, Refusal, found, paged, route

READ = "pull_requests:read"


@route("GET", f"{REPO}/pulls", READ)
def list_pulls(request):
    pulls = list(request.repo.pulls.values())
    if (state := request.args.get("state", "open")) != "all":
        pulls = [pull for pull in pulls if bool(pull.closed_at) == (state == "closed")]
    if head := request.args.get("head"):
        pulls = [pull for pull in pulls if pull.json()["head"]["label"] == head]
    order = request.args.get("sort", "created")
    newest_first = request.args.get("direction", "desc" if order == "created" else "asc") == "desc"
    return paged(request, sorted(pulls, key=lambda pull: getattr(pull, f"{order}_at"), reverse=newest_first))


@route("GET", f"{REPO}/pulls/<int:number>", READ)
def get_pull(request, number):
    return found(request.repo.pulls.get(number)).full_json()


@route("GET", f"{REPO}/pulls/<int:number>/files", READ)
def list_files(request, number):
    pull = found(request.repo.pulls.get(number))
    if pull.is_huge:
        raise Refusal(422, "Server Error: Sorry, this diff is taking too long to generate.")
    return paged(request, pull.files[:3000])


@route("GET", f"{REPO}/pulls/<int:number>/commits", READ)
def list_own_commits(request, number):
    pull = found(request.repo.pulls.get(number))
    return paged(
        request, [each for each in reversed(pull.head.history()) if each not in pull.fork_point.history()]
    )


@route("GET", f"{REPO}/pulls/<int:number>/reviews", READ)
def list_reviews(request, number):
    reviews = found(request.repo.pulls.get(number)).reviews
    return paged(
        request, [each | {"state": each["state"].upper(), "body": each["body"] or ""} for each in reviews]
    )


@route("GET", f"{REPO}/commits/<sha>/pulls", READ)
def list_pulls_of_commit(request, sha):
    """Finds no open pull request from a fork, as on GitHub."""
    commit = request.repo.resolve(sha)
    if not commit:
        raise Refusal(422, f"No commit found for SHA: {sha}")
    pulls = [pull for pull in request.repo.pulls.values() if commit in (pull.head, pull.merge_commit)]
    return paged(request, [pull for pull in pulls if pull.merged_at or not pull.fork])
