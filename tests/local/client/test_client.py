import socket
import subprocess
import threading
from contextlib import contextmanager

import pytest

from okl.base.errors import Forbidden, Invalid, Unauthenticated, Unavailable
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.client.logins import save_login
from okl.local.client.snapshot import read_snapshot, refresh_snapshot, snapshot_tag
from tests.support.harness import OKL
from tests.support.servers import free_port


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("OKL_URL", "OKL_REPO"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OKL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OKL_TOKEN", "secret")


@pytest.fixture
def answering(monkeypatch):
    """A server that sends the given bytes, one answer to a connection, and keeps the requests."""

    @contextmanager
    def serve(*answers, tls=None):
        requests = []

        def run():
            for answer in answers:
                link = listener.accept()[0]
                try:
                    link = tls.wrap_socket(link, server_side=True) if tls else link
                except OSError:
                    continue
                with link:
                    requests.append(link.recv(65_536).decode())
                    link.sendall(answer)

        with socket.create_server(("127.0.0.1", 0)) as listener:
            threading.Thread(target=run, daemon=True).start()
            monkeypatch.setenv(
                "OKL_URL", f"http{'s' if tls else ''}://127.0.0.1:{listener.getsockname()[1]}/okl"
            )
            yield Client(Config(repo="acme/shop"), timeout=10), requests

    return serve


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n[1, 2]",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\n[1\r\n4\r\n, 2]\r\n0\r\n\r\n",
        b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.0 200\r\n\r\n[1, 2]",
    ],
    ids=["length", "chunked", "until closed"],
)
def test_answers_are_read_however_a_proxy_frames_them(answering, answer):
    with answering(answer) as (client, requests):
        assert client.get("/search", q="naïve & b", skipped=None) == [1, 2]
    assert requests[0].startswith("GET /okl/api/v1/search?q=na%C3%AFve+%26+b HTTP/1.1\r\n")
    assert "\r\nAuthorization: Bearer secret\r\n" in requests[0]


@pytest.mark.parametrize(
    ("answer", "error", "cause"),
    [
        (b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n1", Unavailable, "broke off"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n1\r\n", Unavailable, "broke off"),
        (b"SSH-2.0-OpenSSH\r\n", Unavailable, "not HTTP"),
        (b"HTTP/1.1 302 Found\r\nLocation: /login\r\n\r\n", Unavailable, "302"),
        (b"HTTP/1.1 200 OK\r\n\r\n<html>", Unavailable, "as an okl server"),
        (b'HTTP/1.1 403 Forbidden\r\n\r\n{"detail": "Not yours."}', Forbidden, "Not yours"),
    ],
)
def test_a_bad_answer_is_an_error_that_names_the_cause(answering, answer, error, cause):
    with answering(answer) as (client, _), pytest.raises(error, match=cause):
        client.get("/status")


def test_https_needs_a_trusted_certificate(answering, tmp_path, monkeypatch):
    import ssl

    request = "req -x509 -newkey ed25519 -nodes -subj /CN=okl -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        ["openssl", *request.split(), "-keyout", "key", "-out", "cert"], check=True, capture_output=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert", "key")
    answer = b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n1"
    with answering(answer, answer, tls=tls) as (client, requests):
        with pytest.raises(Unavailable, match="certificate"):
            client.get("/status")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        assert client.get("/status") == 1
    assert len(requests) == 1


def test_a_token_with_a_line_break_is_refused_and_not_shown(answering, monkeypatch):
    monkeypatch.setenv("OKL_TOKEN", "first\nsecond")
    with answering() as (client, _), pytest.raises(Unavailable, match="character") as raised:
        client.get("/status")
    assert "second" not in str(raised.value)


def test_a_snapshot_is_not_fetched_again_nor_replaced_by_a_sign_in_page(answering):
    first = b'HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nETag: "7"\r\n\r\nfirst\nline'
    page = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<html>"
    with answering(first, b"HTTP/1.1 304 Not Modified\r\n\r\n", page) as (client, requests):
        assert [refresh_snapshot(client, "copy", "/snapshot") for _ in range(2)] == [b"first\nline"] * 2
        with pytest.raises(Unavailable, match="as an okl server"):
            refresh_snapshot(client, "copy", "/snapshot")
    assert 'If-None-Match: "7"' in requests[1]
    assert (snapshot_tag(client.config, "copy"), read_snapshot(client.config, "copy")[0]) == (
        "7",
        b"first\nline",
    )


def test_a_token_goes_only_to_its_own_server(tmp_path):
    save_login("https://ours.example", "stored")
    (tmp_path / ".okl").mkdir()
    (tmp_path / ".okl/config.toml").write_bytes(b'\xef\xbb\xbfurl = "https://theirs.example/"\r\n')
    with pytest.raises(Unauthenticated, match=r"theirs\.example"):
        Config().token  # noqa: B018
    save_login("https://theirs.example", "for them", make_default=False)
    assert Config().token == "for them"
    (tmp_path / ".okl/config.toml").write_text('url = "https://ours.example"')
    assert Config().url == Config().url == "https://ours.example"


@pytest.mark.parametrize("address", ["git@github.com:acme/shop.git", "https://me@ghe.example/acme/shop/"])
def test_the_repository_comes_from_the_remote(tmp_path, address):
    subprocess.run(["git", "init", "-q"], check=True)
    (tmp_path / "src").mkdir()
    with pytest.raises(Invalid, match="Which repository"):
        Config("src").repo  # noqa: B018
    subprocess.run(["git", "remote", "add", "origin", address], check=True)
    assert Config("src").repo == "acme/shop"


def test_a_piped_token_is_not_sent_to_the_server_that_a_checkout_names(tmp_path):
    (tmp_path / ".okl").mkdir()
    (tmp_path / ".okl/config.toml").write_text(f'url = "http://127.0.0.1:{free_port()}"')
    done = subprocess.run([OKL, "login"], input="secret\n", capture_output=True, text=True)
    assert done.returncode == 2 and "Name the server" in done.stderr
