"""The `github` fixture checks every test's traffic. These tests cover the rest of the fake, and the check."""

import os

import pytest

from okl.remote.github.client import Credential
from okl.remote.github.repo_client import RepoClient
from tests.fake_github import contract
from tests.fake_github.routes.actions import run_workflow

pytestmark = pytest.mark.skipif(
    not os.environ.get(contract.VARIABLE),
    reason=f"{contract.VARIABLE} does not name generated/api.github.com.json of npm's @octokit/openapi",
)


@pytest.fixture
def repo(github):
    return github.repo()


@pytest.fixture
def client(github, repo):
    app = github.app()
    app.permissions["statuses"] = "write"
    return RepoClient(github.api_url, Credential(github.token(app.login, app.install(repo))), repo.full_name)


def test_the_fake_answers_as_github_describes(github, repo, client):
    pull = repo.open_pull(fork=True)
    comment, sha = pull.comment("Why?", by=None), pull.head.sha
    comment.react("+1", by="maya")
    pull.review("Fine")
    run = run_workflow(repo, {"lint": ("failure", b"")}, pull)["id"]
    note = {"path": "a.py", "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "Hm"}
    output = {"title": "Title", "summary": "Summary", "annotations": [note]}
    check = client.post("/check-runs", {"name": "okl", "head_sha": sha, "output": output})["id"]
    client.patch(f"/check-runs/{check}", {"conclusion": "success", "output": output})
    client.post(f"/statuses/{sha}", {"state": "success"})
    client.post(f"/pulls/1/comments/{comment.id}/replies", {"body": "Because"})
    client.post("/issues/1/comments", {"body": "Hello"})
    paths = f"""/pulls /pulls/1 /pulls/1/files /pulls/1/reviews /pulls/comments /issues/comments /commits
        /pulls/comments/{comment.id}/reactions /compare/main...{sha} /commits/{sha} /commits/{sha}/statuses
        /commits/{sha}/check-runs /check-runs/{check}/annotations /actions/runs /actions/runs/{run}/jobs
        /collaborators/maya/permission /contents/README.md"""
    assert all(client.get(path) for path in paths.split())
    assert client.get(f"/commits/{sha}/pulls") == []
    assert contract.violations(github.requests) == []


def test_the_check_notices_what_github_does_not_describe(github, repo, client):
    repo.open_pull()
    client.get("/pulls", since="2026-01-01")
    client.post("/issues/1/comments", {"body": "Hello", "title": "Hi"})
    client.get("/pulls/1")
    github.requests[-1].reply = b'{"number": "one"}'
    found = "\n".join(contract.violations(github.requests))
    github.requests.clear()
    assert "unknown parameter since" in found
    assert "'title' was unexpected" in found
    assert "$.number" in found
