import io
import logging
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from okl.base.errors import Forbidden, NotFound, Unavailable
from okl.remote.github.app_auth import AppCredential, InstallationCredential
from okl.remote.github.client import Credential, GitHubClient
from okl.remote.github.errors import CredentialsRefused, RateLimited, Rejected
from okl.remote.github.repo_client import RepoClient
from tests.fake_github.routes.actions import run_workflow
from tests.learn.github.talk import review


@pytest.fixture
def repo(github):
    return github.repo(files={"README.md": "Hello\n", "docs/naïve #1?.md": "\ufeffé\n", "big": "x" * 2**21})


@pytest.fixture
def client(github, repo):
    app = github.app()
    as_app = GitHubClient(github.api_url, AppCredential(app.id, app.pem))
    return RepoClient(github.api_url, InstallationCredential(as_app, app.install(repo).id), repo.full_name)


def test_listings_are_followed_to_the_last_page(github, repo, client):
    github.page_size = 2
    for _ in range(5):
        repo.open_pull()
    assert [pull["number"] for pull in client.each("/pulls")] == [5, 4, 3, 2, 1]
    assert {seen.headers["X-Github-Api-Version"] for seen in github.requests} == {"2022-11-28"}


def test_an_unchanged_reply_costs_no_quota(repo, client):
    first = client.request("GET", "/pulls")
    remaining = client.credential.quota.remaining
    assert client.request("GET", "/pulls", etag=first.etag).unchanged
    assert client.credential.quota.remaining == remaining
    repo.open_pull()
    assert not client.request("GET", "/pulls", etag=first.etag).unchanged


@pytest.mark.parametrize("status", [502, None])
def test_a_failed_write_is_not_sent_again(github, repo, client, status):
    pull = repo.open_pull()
    github.fail("POST", "/comments", status, applied=True)
    with pytest.raises(Unavailable):
        client.post("/issues/1/comments", {"body": "Hello"})
    assert len(github.writes) == len(pull.comments) == 1


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        ({"status": 429, "headers": {"Retry-After": "300"}}, 300),
        ({"status": 429}, 60),
        ({"status": 403, "message": "You have exceeded a secondary rate limit."}, 60),
        (None, 900),
    ],
)
def test_a_rate_limit_says_when_to_resume_and_pauses_requests(github, client, fault, seconds):
    if fault:
        github.fail("GET", "/pulls", **fault)
    else:
        github.exhaust_rate_limit(seconds)
    for _ in range(2):
        with pytest.raises(RateLimited) as limited:
            client.get("/pulls")
    assert limited.value.at == pytest.approx(time.time() + seconds, abs=30)
    assert sum(seen.path.endswith("/pulls") for seen in github.requests) == 1


@pytest.mark.parametrize(
    ("status", "error"), [(403, Forbidden), (410, NotFound), (422, Rejected), (503, Unavailable)]
)
def test_refusals_are_typed_and_name_the_cause(github, client, status, error):
    github.fail("GET", "/pulls", status, message="Because")
    with pytest.raises(error, match=f"{status} to GET /repos/acme/shop/pulls: Because"):
        client.get("/pulls")


def test_a_revoked_token_is_replaced_if_it_can_be(github, repo, client):
    personal = RepoClient(github.api_url, Credential(github.token()), repo.full_name)
    assert client.get("")["id"] == personal.get("")["id"] == repo.id
    github.revoke_tokens()
    assert client.get("")["id"] == repo.id
    with pytest.raises(CredentialsRefused, match="okl github connect"):
        personal.get("")


def test_reads_and_writes_follow_a_rename(repo, client):
    pull = repo.open_pull()
    repo.rename("store")
    client.post("/issues/1/comments", {"body": "Hello"})
    assert [comment["body"] for comment in client.each("/issues/1/comments")] == ["Hello"]
    assert len(pull.comments) == 1


def test_files_are_read_one_by_one_or_all_at_once(client):
    assert client.file("docs/naïve #1?.md") == "é\n"
    assert client.file("absent") is client.file("big") is client.file("../contents/README.md") is None
    assert dict(client.files("main")).keys() == {"README.md", "docs/naïve #1?.md"}


def test_a_log_is_streamed_without_our_token(repo, client):
    run = run_workflow(repo, {"lint": ("failure", b"one\ntwo\n"), "old": ("failure", None)})
    lint, old = client.each(f"/actions/runs/{run['id']}/jobs", "jobs")
    with client.download(f"/actions/jobs/{lint['id']}/logs") as log:
        assert list(io.BufferedReader(log)) == [b"one\n", b"two\n"]
    with pytest.raises(NotFound), client.download(f"/actions/jobs/{old['id']}/logs"):
        pass


def test_threads_get_their_own_answers(repo, client):
    numbers = [repo.open_pull().number for _ in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda number: client.get(f"/pulls/{number}")["number"], numbers)) == numbers


def test_tokens_stay_out_of_the_log(client, caplog):
    with caplog.at_level(logging.DEBUG):
        client.get("/pulls")
    assert client.credential.token() not in caplog.text


def test_only_replies_and_actions_are_addressed_by_name(connected, monkeypatch):
    asked, send = [], GitHubClient._send

    def noting(client, method, url, **details):
        asked.append(url.removeprefix(client.api_url))
        return send(client, method, url, **details)

    monkeypatch.setattr(GitHubClient, "_send", noting)
    pull, _ = review(connected.repo)
    run_workflow(connected.repo, {"lint": ("failure", b"error: no")}, pull)
    connected.settle()
    by_name = {path.rpartition("/")[2] for path in asked if path.startswith("/repos/")}
    assert by_name == {"replies", "jobs", "logs"}
