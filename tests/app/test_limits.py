"""Input past a limit is refused by a server that has little memory and time to spare."""

import contextlib
import json
import resource
import socket
import sys
from pathlib import Path

import pytest

from tests.support.deliveries import Pull, merged_advice
from tests.support.harness import TOKEN, signed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits another process with prlimit")
MB = 1024 * 1024


@pytest.fixture
def capped(server):
    """Warmed up, then held to 400 MB more memory and 30 s more CPU. It must still work afterwards."""
    server.send(*merged_advice(1))
    process = server.processes["web"].pid
    data_pages = int(Path(f"/proc/{process}/statm").read_text().split()[5])
    ticks = sum(map(int, Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]))
    resource.prlimit(process, resource.RLIMIT_DATA, (data_pages * resource.getpagesize() + 400 * MB,) * 2)
    resource.prlimit(process, resource.RLIMIT_CPU, (ticks // 100 + 30,) * 2)
    yield server
    server.settle()
    assert server.states()[0] == "candidate"


def status_of_endless(server, path, headers):
    """Sends a gigabyte in chunks, or as much of it as the server takes before it answers."""
    lines = [
        f"POST {path} HTTP/1.1",
        "Host: okl",
        "Transfer-Encoding: chunked",
        *map(": ".join, headers.items()),
    ]
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as link:
        link.sendall("\r\n".join([*lines, "", ""]).encode())
        with contextlib.suppress(OSError):
            for _ in range(1024):
                link.sendall(b"100000\r\n" + b" " * MB + b"\r\n")
                with contextlib.suppress(BlockingIOError):
                    link.setblocking(False)
                    if link.recv(1, socket.MSG_PEEK):
                        break
                link.settimeout(60)
        link.settimeout(60)
        return int(link.recv(100).split()[1])


def test_endless_bodies_are_cut_off(capped):
    token = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    assert status_of_endless(capped, "/webhooks/github", signed(b"", "pull_request")) == 413
    for route in ("brief", "gate", "lessons", "replay", "import"):
        assert status_of_endless(capped, f"/api/v1/{route}", token) == 413, route
    assert status_of_endless(capped, "/api/v1/brief", {}) == 401


def test_deep_nesting_and_long_fields_are_refused(capped):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    deep = b'{"repo":"acme/shop","task":' + b"[" * MB
    assert capped.http.post(f"{capped.url}/api/v1/brief", data=deep, headers=headers).status_code == 400
    assert (
        capped.request(
            "POST", "/lessons", {"repo": "acme/shop", "title": "x", "body": "<!" * 4 * MB}
        ).status_code
        == 413
    )
    pack = json.dumps({"nodes": [{"title": "x"}] * 50_001})
    for name, content in [("AGENTS.md", "- a\n" * MB), ("pack.json", pack)]:
        files = [{"name": name, "content": content}]
        assert capped.request("POST", "/import", {"repo": "acme/shop", "files": files}).status_code == 413


def test_the_longest_comments_that_github_allows_are_learned_within_the_caps(capped):
    pull = Pull("acme/shop", 2)
    pieces = [
        "`",
        "<a ",
        "[",
        "![a](",
        "> ",
        "- ",
        "```suggestion\n",
        "a ",
        "a.",
        "/okl why\n",
        "use x instead of ",
        "\\",
    ]
    capped.send(
        *(
            pull.comment((piece * 65_536)[:65_536], hunk="@@ -0,0 +1 @@\n+" + piece * 99_999)
            for piece in pieces
        )
    )
    assert capped.get("/status")["review_comments"] == 1 + len(pieces)
