import re

import pytest
from sqlalchemy import select

from okl.records.access.tables import Token
from tests.support.deliveries import merged_advice


def test_every_route_but_health_and_the_webhook_needs_a_token(okl):
    routes = [(m, r.path) for r in okl.http.app.routes for m in r.methods - {"OPTIONS"}]
    guarded = [(m, p) for m, p in routes if p.startswith(("/api", "/schema", "/metrics"))]
    assert len(guarded) > 30
    for method, path in guarded:
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            reply = okl.http.request(method, re.sub(r"{.*?}", "1", path), headers=headers)
            assert reply.status_code == 401, path
    assert okl.http.get("/healthz").status_code == 200


def test_a_token_is_stored_hashed_and_can_be_revoked(okl_on_both):
    okl = okl_on_both
    token = okl.post("/tokens", {"name": "ci", "role": "reader", "repos": ["acme/shop"]})["token"]
    with okl.service.read() as db:
        assert token not in str(db.execute(select(Token.__table__)).all())
    assert okl.get("/whoami", token=token) == {"name": "ci", "role": "reader", "repos": ["acme/shop"]}
    okl.call("DELETE", "/tokens/ci")
    assert okl.request("GET", "/whoami", token=token).status_code == 401


@pytest.mark.parametrize(
    ("role", "statuses"), [("reader", [403] * 3), ("agent", [403] * 3), ("maintainer", [201, 200, 403])]
)
def test_roles_limit_what_a_token_may_change(okl, role, statuses):
    okl.record("A rule")
    token = okl.token(role, "acme/shop")
    calls = [
        ("/lessons", {"repo": "acme/shop", "title": "Another"}),
        ("/lessons/L-1/disable", {}),
        ("/tokens", {"name": "more", "role": "admin", "repos": None}),
    ]
    assert [okl.request("POST", path, body, token).status_code for path, body in calls] == statuses


def test_a_token_cannot_tell_another_repository_from_none(okl):
    okl.send(*merged_advice(1, repo="acme/private"))
    token = okl.token("maintainer", "acme/shop")
    refusals = [
        okl.request("GET", "/lessons", token=token, repo=name) for name in ("acme/private", "acme/none")
    ]
    assert [reply.status_code for reply in refusals] == [403, 403]
    assert [okl.request("GET", f"/lessons/{n}", token=token).status_code for n in ("L-1", "L-9")] == [
        404,
        404,
    ]
    assert (okl.get("/repos", token=token), okl.get("/status", token=token)["review_comments"]) == (
        ["acme/shop"],
        0,
    )


def test_an_unknown_repository_is_named_as_such(okl):
    assert "has not heard of acme/typo" in okl.get("/lessons", repo="acme/typo")["notice"]
