"""A client behind a proxy. The stand-in proxy plays the server too, so no name is ever looked up."""

import datetime
import os
import ssl
import threading
from socketserver import StreamRequestHandler, TCPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from okl.local.client.proxy import proxy_for
from okl.local.client.wire import exchange

HOST = "okl.example.test"


def certificate(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string(f"CN={HOST}"), datetime.timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(HOST)]), critical=False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    return str(path)


class Proxy(StreamRequestHandler):
    def handle(self):
        link, head = self.connection, self.hear(self.rfile)
        if "Proxy-Authorization: Basic YW5hOnBAc3M=" not in head:
            link.sendall(b"HTTP/1.1 407 Who are you\r\n\r\n")
            return
        if head.startswith("CONNECT"):
            link.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            link = self.server.tls.wrap_socket(link, server_side=True)
            with link.makefile("rb") as inside:
                self.hear(inside)
        with link:
            link.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi")

    def hear(self, stream):
        self.server.heard.append(b"".join(iter(stream.readline, b"\r\n")).decode())
        return self.server.heard[-1]


@pytest.fixture
def proxy(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SSL_CERT_FILE", pem := certificate(tmp_path / "server.pem"))
    with TCPServer(("127.0.0.1", 0), Proxy) as server:
        server.heard, server.tls = [], ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.tls.load_cert_chain(pem)
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_https_goes_through_a_tunnel_that_hides_the_token(proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", f"http://ana:p%40ss@{proxy.address}")
    assert exchange("GET", f"https://{HOST}/x", {"Authorization": "secret"}, b"", 30)[2] == b"hi"
    outside, inside = proxy.heard
    assert outside.startswith(f"CONNECT {HOST}:443 ")
    assert ("secret" in outside, "secret" in inside, "Proxy-" in inside) == (False, True, False)


def test_plain_http_is_forwarded(proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", f"ana:p%40ss@{proxy.address}")
    assert exchange("GET", f"http://{HOST}:8000/x", {}, b"", 30)[2] == b"hi"
    assert proxy.heard[0].startswith(f"GET http://{HOST}:8000/x ")


def test_a_refusal_names_the_proxy(proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", proxy.address)
    with pytest.raises(OSError, match="the proxy answered 407"):
        exchange("GET", f"https://{HOST}/x", {}, b"", 30)


@pytest.mark.parametrize("host", ["localhost", "::1", "127.0.0.2", HOST])
def test_loopback_and_no_proxy_go_direct(proxy, monkeypatch, host):
    monkeypatch.setenv("HTTPS_PROXY", proxy.address)
    monkeypatch.setenv("NO_PROXY", "other.test, .example.test")
    assert proxy_for("https", host, 443) is None


def test_another_kind_of_proxy_is_refused(proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", f"socks5://{proxy.address}")
    with pytest.raises(ValueError, match="HTTPS_PROXY must be an http://"):
        proxy_for("https", HOST, 443)
