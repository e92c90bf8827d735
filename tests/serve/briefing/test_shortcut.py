"""A real server answers short briefings ahead of its API, and just as the API would."""

import pytest

from tests.engine.briefing.lessons import CLOCK, CLOCK_TASK, briefed
from tests.support.harness import TOKEN

ASKED = {"repo": "acme/shop", "task": CLOCK_TASK}
TOO_LONG_FOR_IT = {"exclude": ["L-0"] * 1000}


@pytest.fixture(scope="module")
def server(shared_server):
    shared_server.record(**CLOCK)
    briefed(shared_server, **ASKED)
    return shared_server


@pytest.mark.parametrize(
    ("change", "token", "status"),
    [
        ({}, TOKEN, 200),
        ({"repo": "ACME/Shop", "explain": True}, TOKEN, 200),
        ({"repo": "acme/unknown"}, TOKEN, 200),
        ({"repo": "no name\0"}, TOKEN, 400),
        ({"limit": 0}, TOKEN, 400),
        ({}, "wrong", 401),
        ({}, None, 401),
    ],
)
def test_both_ways_answer_alike(server, change, token, status):
    short, long = (
        server.request("POST", "/brief", ASKED | change | more, token) for more in ({}, TOO_LONG_FOR_IT)
    )
    assert (short.status_code, short.json()) == (status, long.json())
    assert short.headers["content-type"] == long.headers["content-type"]


def test_a_change_or_a_revoked_token_holds_from_the_next_request(server):
    lesson, asked = server.record(**CLOCK, repo="acme/other"), ASKED | {"repo": "acme/other"}
    token = server.post("/tokens", {"name": "brief", "role": "reader", "repos": ["acme/other"]})["token"]
    for _ in range(2):
        assert [each["id"] for each in server.post("/brief", asked, token=token)["lessons"]] == [lesson]
    assert server.request("POST", "/brief", ASKED, token).status_code == 403
    server.post(f"/lessons/{lesson}/disable")
    assert not server.post("/brief", asked, token=token)["lessons"]
    server.call("DELETE", "/tokens/brief")
    assert server.request("POST", "/brief", asked, token).status_code == 401


def test_a_secret_in_a_prompt_is_kept_nowhere(server):
    secret = "ghp_" + "aB3dE6gH9j" * 4
    reply = server.request("POST", "/brief", ASKED | {"task": f"{CLOCK_TASK} with {secret}", "explain": True})
    server.get("/stats", repo="acme/shop")  # which writes the log
    kept = b"".join(file.read_bytes() for file in server.folder.rglob("*") if file.is_file())
    assert reply.json()["lessons"] and secret.encode() not in reply.content + kept
