"""One HTTP exchange on a connection of its own.

Importing `http.client` takes longer than all the rest of a hook, and the API needs very little of it.
Even `socket`, which wraps `_socket`, would be a tenth of a hook.
"""

from __future__ import annotations

import _socket
import os
from io import BufferedIOBase, BufferedReader, RawIOBase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Its host and port, and the header lines that are meant for it.
Proxy = tuple[str, int, list[str]]
_LONGEST_LINE = 65_536
_MOST_HEADERS = 200


class _Incoming(RawIOBase):
    def __init__(self, link: _socket.socket) -> None:
        self.readinto = link.recv_into  # type: ignore[method-assign]

    def readable(self) -> bool:
        return True


def exchange(
    method: str, url: str, headers: dict[str, str], body: bytes, timeout: float
) -> tuple[int, dict[str, str], bytes]:
    """Status, lower-case headers and body. Raises OSError, or ValueError for what is not HTTP."""
    scheme, _, authority, target = url.split("/", 3)
    host, port = _host_and_port(scheme := scheme.rstrip(":"), authority)
    proxy = _proxy(scheme, host, port)
    # A proxy forwards plain HTTP itself. HTTPS passes through a tunnel, where it sees neither path nor token.
    resource, for_proxy = (url, proxy[2]) if proxy and scheme == "http" else (f"/{target}", [])
    lines = [f"{method} {resource} HTTP/1.1", f"Host: {authority}", "Connection: close", *for_proxy]
    lines += [f"{name}: {value}" for name, value in (headers | {"Content-Length": str(len(body))}).items()]
    if not all(line.isascii() and line.isprintable() for line in lines):
        raise ValueError("the address or the token has a character that HTTP does not allow")
    link = _connect(host, port, proxy, timeout)
    try:
        if scheme == "https":
            link = _secured(link, host, port, proxy)
        return _ask(link, "\r\n".join([*lines, "", ""]).encode() + body)
    finally:
        link.close()


def _ask(link: _socket.socket, request: bytes) -> tuple[int, dict[str, str], bytes]:
    reply = BufferedReader(_Incoming(link))
    try:
        link.sendall(request)
    except ConnectionError:
        if not reply.peek(1):  # a server may refuse a large body before it has all of it
            raise
    status = 100
    while status < 200:
        status, found = _head(reply)
    return status, found, b"" if status in (204, 304) else _body(reply, found)


def _host_and_port(scheme: str, authority: str) -> tuple[str, int]:
    host, colon, port = authority.rpartition(":")
    if not colon or authority.endswith("]"):
        host, port = authority, "443" if scheme == "https" else "80"
    is_host = host[1:-1] and host.endswith("]") if host.startswith("[") else host and ":" not in host
    if not (is_host and port.isdecimal() and int(port) <= 65_535):
        raise ValueError(f"{authority} is not a host and a port")
    return host.strip("[]"), int(port)


def _proxy(scheme: str, host: str, port: int) -> Proxy | None:
    variable = f"{scheme}_proxy"
    if host == "127.0.0.1" or not (os.environ.get(variable) or os.environ.get(variable.upper())):
        return None
    from okl.local.client.proxy import proxy_for  # slow to import

    return proxy_for(scheme, host, port)


def _connect(host: str, port: int, proxy: Proxy | None, timeout: float) -> _socket.socket:
    host, port, _ = proxy or (host, port, [])
    try:
        # A name given as text would load the IDNA tables.
        return _first_to_answer(_socket.getaddrinfo(host.encode(), port, 0, _socket.SOCK_STREAM), timeout)
    except OSError as error:
        if proxy:
            raise OSError(f"the proxy at {host}:{port} does not answer ({error})") from None
        raise


def _first_to_answer(addresses: list[Any], timeout: float) -> _socket.socket:
    failure = OSError("its name has no address")
    for family, kind, protocol, _, address in addresses:
        try:
            link = _socket.socket(family, kind, protocol)
            link.settimeout(timeout)
            link.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
            link.connect(address)
            return link
        except OSError as error:
            failure = error
    raise failure


def _secured(link: _socket.socket, host: str, port: int, proxy: Proxy | None) -> _socket.socket:
    if proxy:
        target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        link.sendall(
            "\r\n".join([f"CONNECT {target} HTTP/1.1", f"Host: {target}", *proxy[2], "", ""]).encode()
        )
        if (status := _head(BufferedReader(_Incoming(link)))[0]) // 100 != 2:
            raise OSError(f"the proxy answered {status}")
    import ssl

    return ssl.create_default_context().wrap_socket(link, server_hostname=host)  # type: ignore[arg-type]


def _head(reply: BufferedIOBase) -> tuple[int, dict[str, str]]:
    version, _, rest = _line(reply).partition(" ")
    if not version.startswith("HTTP/1.") or not rest[:3].isdecimal():
        raise ValueError("its answer is not HTTP")
    headers: dict[str, str] = {}
    for _ in range(_MOST_HEADERS):
        name, colon, value = _line(reply).partition(":")
        if not colon:
            return int(rest[:3]), headers
        headers[name.lower()] = value.strip()
    raise ValueError("its answer has too many headers")


def _body(reply: BufferedIOBase, headers: dict[str, str]) -> bytes:
    if headers.get("transfer-encoding", "").lower() == "chunked":
        chunks = []
        while size := int(_line(reply).partition(";")[0], 16):
            chunks.append(_exactly(reply, size))
            _line(reply)
        return b"".join(chunks)
    return _exactly(reply, int(headers["content-length"])) if "content-length" in headers else reply.read()


def _line(reply: BufferedIOBase) -> str:
    if not (line := reply.readline(_LONGEST_LINE)).endswith(b"\n"):
        raise ValueError("its answer broke off")
    return line.decode("latin-1").rstrip()


def _exactly(reply: BufferedIOBase, size: int) -> bytes:
    if len(content := reply.read(size)) != size:
        raise ValueError("its answer broke off")
    return content
