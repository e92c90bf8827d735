"""One HTTP exchange on a connection of its own.

Importing `http.client` takes longer than all the rest of a hook, and the API needs very little of it.
"""

import re
import socket
from io import BufferedIOBase

_LONGEST_LINE = 65_536
_MOST_HEADERS = 200


def exchange(
    method: str, url: str, headers: dict[str, str], body: bytes, timeout: float
) -> tuple[int, dict[str, str], bytes]:
    """Status, lower-case headers and body. Raises OSError, or ValueError for what is not HTTP."""
    scheme, _, authority, target = url.split("/", 3)
    lines = [f"{method} /{target} HTTP/1.1", f"Host: {authority}", "Connection: close"]
    lines += [f"{name}: {value}" for name, value in (headers | {"Content-Length": str(len(body))}).items()]
    if not all(line.isascii() and line.isprintable() for line in lines):
        raise ValueError("the address or the token has a character that HTTP does not allow")
    with _connect(scheme == "https:", authority, timeout) as link, link.makefile("rb") as reply:
        try:
            link.sendall("\r\n".join([*lines, "", ""]).encode() + body)
        except ConnectionError:
            if not reply.peek(1):  # a server may refuse a large body before it has all of it
                raise
        status = 100
        while status < 200:
            status, found = _head(reply)
        return status, found, b"" if status in (204, 304) else _body(reply, found)


def _connect(secure: bool, authority: str, timeout: float) -> socket.socket:
    address = re.fullmatch(r"(?:\[([^\]]+)\]|([^:]+))(?::(\d{1,5}))?", authority)
    if address is None or int(address[3] or 0) > 65_535:
        raise ValueError(f"{authority} is not a host and a port")
    host, port = address[1] or address[2], int(address[3] or (443 if secure else 80))
    # A name given as text would load the IDNA tables.
    link = socket.create_connection((host.encode(), port), timeout)  # type: ignore[arg-type]
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not secure:
        return link
    import ssl

    return ssl.create_default_context().wrap_socket(link, server_hostname=host)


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
