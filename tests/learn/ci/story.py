"""Pull requests that go red and green on the fake GitHub."""

from tests.engine.ci.logs import STALE_CLIENT, actions_log, pytest_output
from tests.fake_github.routes.actions import run_workflow

STALE = actions_log("make check-client", STALE_CLIENT).encode()
BUG = actions_log("pytest", pytest_output(("test_total", "KeyError: 'currency'"))).encode()


def red(pull, log, job="checks"):
    return run_workflow(pull.repo, {job: ("failure", log)}, pull)


def green(pull, job="checks", rerun=None):
    return run_workflow(pull.repo, {job: ("success", b"ok")}, pull, rerun=rerun)


def change_schema(repo, by="noor", fork=False, **others):
    return repo.open_pull({"api/schema.yaml": f"version: {len(repo.pulls)}\n", **others}, by=by, fork=fork)


def forget_the_client(repo, by="noor", fork=False, **others):
    """Red, fix, green."""
    pull = change_schema(repo, by, fork, **others)
    red(pull, STALE)
    pull.push({"api/client.py": f"VERSION = {pull.number}\n"})
    green(pull)
    return pull


def fix_a_bug(repo, log=BUG, by="noor", fork=False):
    path = f"shop/part{len(repo.pulls)}.py"
    pull = repo.open_pull({path: "total = prices['currency']\n"}, by=by, fork=fork)
    red(pull, log)
    pull.push({path: "total = prices.get('currency')\n"})
    green(pull)
    return pull


def failures(okl, **query):
    return okl.get("/ci/failures", repo="acme/shop", **query)


def counts(okl):
    return [(each["failures"], each["fixed"], each["flaky"], each["on_base"]) for each in failures(okl)]


def briefed(okl, **query):
    return [lesson["id"] for lesson in okl.post("/brief", {"repo": "acme/shop", **query})["lessons"]]
