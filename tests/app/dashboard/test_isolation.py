"""Walk every registered route, so that a new one is covered without anybody remembering to add it."""

import json
import re
from contextlib import closing
from functools import cache

import pytest
from sqlalchemy import select

from okl.platform.store.base import Base
from tests.app.dashboard.surfer import PRINTING, Surfer, near_miss, stranger_says, suspect_pair
from tests.fake_github import FakeGitHub
from tests.support.deliveries import ADVICE, merged_advice
from tests.support.harness import InProcess

OWN, OTHER = "acme/shop", "acme/vault"
# In every piece of the other repository's text, and in nothing that the tests send.
MARK = "zanzibar"
DIGEST = "0" * 64
DIFF = "--- a/a.py\n+++ b/a.py\n@@ -0,0 +1 @@\n+os.system(command)\n"
QUEUES = [
    "heard",
    "waiting",
    "proposals",
    "outdated",
    "conflicts",
    "duplicates",
    "blocking",
    "promotions",
]
OPEN = ("/healthz", "/sign-in", "/static/")


@pytest.fixture(scope="module")
def okl(tmp_path_factory):
    with InProcess(tmp_path_factory.mktemp("home")) as okl, closing(FakeGitHub()) as github:
        okl.github_url = github.url
        okl.own = okl.record("Never run commands through a shell", OWN)
        okl.maintainer, okl.reader = okl.token("maintainer", OWN), okl.token("reader", OWN)
        okl.seen_before = what_is_seen(okl)
        fill_the_other(okl)
        yield okl


def fill_the_other(okl):
    okl.send(*merged_advice(1, f"{ADVICE} Ask {MARK}.", OTHER, by=MARK, path=f"{MARK}/job.py"))
    stranger_says(okl, 2, f"{PRINTING} Ask {MARK}.", OTHER, f"{MARK}-friend")
    okl.thread = near_miss(
        okl, 3, f"Always use `{MARK}.now()` instead of `clock.naive()`, as time zones matter.", OTHER
    )
    okl.theirs = okl.lessons(OTHER)[0]["id"]
    blocking = {"kind": "regex", "pattern": "os.system", "level": "block"}
    recorded = okl.record(f"Never run commands through the {MARK} shell", OTHER, detector=blocking)
    for kind in ("conflict", "similar"):
        suspect_pair(okl, kind, okl.theirs, recorded)
    suspect_pair(okl, "elsewhere", okl.own, okl.theirs)
    okl.pair = f"{recorded}:{okl.theirs}"
    okl.post("/proposals/update", {"lesson_id": okl.theirs, "changes": {"title": MARK}, "reason": MARK})
    okl.post("/tokens", {"name": MARK, "role": "agent", "repos": [OTHER]})
    okl.settle()


@cache
def routes(app):
    found = [(method, route.path_format) for route in app.routes for method in route.methods]
    return sorted((method, path) for method, path in found if method not in ("HEAD", "OPTIONS"))


def arguments(okl, repo, lesson):
    """Every field that some route needs. One that answers 400 to all its fields has a new one: add it here."""
    outcome = {"passed": True, "contents": [DIGEST], "command_digest": DIGEST, "command": "true"}
    return outcome | {
        **dict.fromkeys(("lesson_id", "other", "into"), lesson),
        **dict.fromkeys(("title", "reason", "task", "q", "error", "pattern", "job"), "run commands shell"),
        **dict.fromkeys(("login", "name", "token", "private_key", "fingerprint", "code"), "someone"),
        **{"repo": repo, "confirm": repo, "repos": [repo], "role": "reader", "app_id": 1, "sha": "a" * 40},
        **{
            "diff": DIFF,
            "outcome": "wrong",
            "sources": [1],
            "settings": {},
            "dossiers": [],
            "as_of": 0,
            "found": {"commit": "a" * 40, "until": 0, "counts": {}},
            "replies": "silent",
            "attempt": {"lease": "mine"},
            "occasion": DIGEST,
        },
        **dict.fromkeys(("url", "address"), okl.github_url),
        **{"changes": {"title": "Mine"}, "lesson": {"title": "Mine"}},
    }


# Routes that refuse fields which they do not know, or give a name a meaning of their own.
EXTRAS = {"retire": {"kind": "obsolete"}, "import": {"files": []}}
BODIES = {
    ("PATCH", "/api/v1/lessons/{id}"): {"title": "Mine"},
    ("PUT", "/api/v1/lessons/{id}/detector"): {"kind": "regex", "pattern": "mine"},
    ("POST", "/api/v1/lessons/{id}/detector/enforce"): {},
    ("POST", "/api/v1/lessons/{id}/detector/dismiss"): {"reason": "Mine."},
    ("POST", "/api/v1/proofs"): {"contents": {}},
}


def call(okl, surfer, token, method, route, repo=OWN, lesson=None, **more):
    """As the holder of `token`, and in the session of `surfer`."""
    given, (owner, name) = arguments(okl, repo, lesson or okl.own) | more, repo.split("/")
    number = okl.thread if lesson else 0
    ids = {"id": number if "/unsure/" in route else given["lesson_id"], "other": given["other"]}
    path = route.format(owner=owner, name=name, file_path="logo.svg", path="openapi.json", **ids)
    plain = {name: value for name, value in given.items() if isinstance(value, str)}
    if not route.startswith(("/api/", "/metrics", "/schema", "/webhooks")):
        return surfer.get(path, **plain) if method == "GET" else surfer.post(path, **plain)
    body = BODIES.get((method, route), given | EXTRAS.get(route.rpartition("/")[2], {}))
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return okl.http.request(
        method, path, params=plain, json=body if method != "GET" else None, headers=headers
    )


def what_is_seen(okl):
    """Every page and figure of the own repository, without the times at which they were fetched."""
    surfer = Surfer(okl, okl.maintainer)
    seen = {}
    for method, route in routes(okl.http.app):
        if method == "GET" and not route.startswith("/schema"):
            for more in [{}, {"q": ""}, *({"queue": name} for name in QUEUES if route.endswith("/queue"))]:
                text = call(okl, surfer, okl.maintainer, method, route, **more).text
                seen[route, str(more)] = re.sub(rf"{surfer.csrf}|<time.*?</time>", "", text)
    return seen


def rows(okl):
    left_out = ("sessions", "sign_in_links", "briefings", "showings")
    with okl.service.read() as db:
        tables = [table for table in Base.metadata.sorted_tables if table.name not in left_out]
        return {table.name: db.execute(select(table)).all() for table in tables}


def test_another_repository_changes_no_page_count_search_or_export(okl):
    assert what_is_seen(okl) == okl.seen_before
    surfer = Surfer(okl, okl.maintainer)
    for route in ("/api/v1/brief", "/api/v1/gate", "/r/{owner}/{name}/try"):
        reply = call(okl, surfer, okl.maintainer, "POST", route)
        assert reply.status_code == 200 and MARK not in reply.text


def test_an_admin_sees_the_mark_through_the_same_calls(okl):
    surfer, token = Surfer(okl), okl.service.settings.admin_token
    pages = [route for method, route in routes(okl.http.app) if method == "GET"]
    marked = {r for r in pages if MARK in call(okl, surfer, token, "GET", r, OTHER, okl.theirs).text}
    assert {
        "/api/v1/search",
        "/api/v1/export",
        "/lessons/{id}",
        "/r/{owner}/{name}/queue",
        "/tokens",
    } <= marked


def test_no_route_shows_or_changes_the_other_repository(okl):
    before, surfer, answered = rows(okl), Surfer(okl, okl.maintainer), {}
    for method, route in routes(okl.http.app):
        if route.startswith(("/sign-", "/queue/")):
            continue
        reply = call(okl, surfer, okl.maintainer, method, route, OTHER, okl.theirs)
        assert MARK not in reply.text, route
        if reply.status_code not in (401, 403, 404):
            answered[method, route] = reply.status_code
    about_the_caller = ["about", "github", "repos", "status", "whoami"]
    assert {key: status for key, status in answered.items() if not key[1].startswith(("/schema", *OPEN))} == {
        **{("GET", f"/api/v1/{name}"): 200 for name in about_the_caller},
        ("POST", "/api/v1/sign-in-links"): 201,
        ("GET", "/"): 303,
        ("GET", "/repos"): 200,
    }
    assert rows(okl) == before


def test_nor_does_naming_it_beside_the_own_one(okl):
    before, surfer = rows(okl), Surfer(okl, okl.maintainer)
    for ending in ("merge", "link", "unlink", "retire"):
        reply = surfer.post(f"/lessons/{okl.own}/{ending}", other=okl.theirs, kind="replaced", reason="Mine.")
        assert reply.status_code == 404
    for method, route in routes(okl.http.app):
        if route.startswith(("/api/v1/proofs/", "/api/v1/outcomes")):
            assert call(okl, surfer, okl.maintainer, method, route, OWN, okl.theirs).status_code == 404
    keys = {"heard": okl.theirs, "proposals": "P-1", "waiting": okl.theirs}
    for queue in QUEUES:
        for verdict in ("accept", "reject"):
            key = keys.get(queue, okl.pair)
            assert surfer.post("/queue/decide", queue=queue, key=key, verdict=verdict).status_code in (
                403,
                404,
            )
            receipts = json.dumps([[queue, verdict, key, [before["changes"][-1].id]]])
            assert surfer.post("/queue/undo", receipts=receipts).status_code in (403, 404)
            surfer.post("/queue/undo", receipts=json.dumps([[queue, verdict, key, []]]))
    assert rows(okl) == before


def test_every_route_needs_a_token_or_a_session(okl):
    surfer = Surfer(okl, None)
    for method, route in routes(okl.http.app):
        if not route.startswith(OPEN):
            reply = call(okl, surfer, None, method, route)
            assert reply.status_code == 401 or reply.headers["location"].startswith("/sign-in"), route


def test_every_form_needs_its_csrf_token_and_a_reader_changes_nothing(okl):
    before = rows(okl)
    changing = [(method, route) for method, route in routes(okl.http.app) if method != "GET"]
    admin = Surfer(okl)
    admin.csrf = "stale"
    for method, route in changing:
        if not route.startswith(("/api/", "/webhooks", *OPEN)):
            assert call(okl, admin, None, method, route).status_code == 403, route
    reader = Surfer(okl, okl.reader)
    for method, route in changing:
        if route != "/sign-out":
            more = {"queue": "waiting", "key": okl.own, "verdict": "reject"}
            assert call(okl, reader, okl.reader, method, route, **more).status_code < 500, route
    assert rows(okl) == before
