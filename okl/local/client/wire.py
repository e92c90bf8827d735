"""One HTTP exchange on a connection of its own.

Importing `http.client` takes longer than all the rest of a hook, and the API needs very little of it.
"""

import os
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
    host, port = _host_and_port(scheme := scheme.rstrip(":"), authority)
    proxy = _proxy(scheme, host, port)
    # A proxy forwards plain HTTP itself. HTTPS passes through a tunnel, where it sees neither path nor token.
    resource, for_proxy = (url, proxy[2]) if proxy and scheme == "http" else (f"/{target}", [])
    lines = [f"{method} {resource} HTTP/1.1", f"Host: {authority}", "Connection: close", *for_proxy]
    lines += [f"{name}: {value}" for name, value in (headers | {"Content-Length": str(len(body))}).items()]
    if not all(line.isascii() and line.isprintable() for line in lines):
        raise ValueError("the address or the token has a character that HTTP does not allow")
    with _connect(scheme, host, port, proxy, timeout) as link, link.makefile("rb") as reply:
        try:
            link.sendall("\r\n".join([*lines, "", ""]).encode() + body)
        except ConnectionError:
            if not reply.peek(1):  # a server may refuse a large body before it has all of it
                raise
        status = 100
        while status < 200:
            status, found = _head(reply)
        return status, found, b"" if status in (204, 304) else _body(reply, found)


def _host_and_port(scheme: str, authority: str) -> tuple[str, int]:
    address = re.fullmatch(r"(?:\[([^\]]+)\]|([^:]+))(?::(\d{1,5}))?", authority)
    if address is None or int(address[3] or 0) > 65_535:
        raise ValueError(f"{authority} is not a host and a port")
    return address[1] or address[2], int(address[3] or (443 if scheme == "https" else 80))


def _proxy(scheme: str, host: str, port: int) -> tuple[str, int, list[str]] | None:
    variable = f"{scheme}_proxy"
    if host == "127.0.0.1" or not (os.environ.get(variable) or os.environ.get(variable.upper())):
        return None
    from okl.local.client.proxy import proxy_for  # slow to import

    return proxy_for(scheme, host, port)


def _connect(
    scheme: str, host: str, port: int, proxy: tuple[str, int, list[str]] | None, timeout: float
) -> socket.socket:
    first_host, first_port, for_proxy = proxy or (host, port, [])
    try:
        # A name given as text would load the IDNA tables.
        link = socket.create_connection((first_host.encode(), first_port), timeout)  # type: ignore[arg-type]
    except OSError as error:
        if proxy:
            raise OSError(f"the proxy at {first_host}:{first_port} does not answer ({error})") from None
        raise
    with link:  # which leaves open the socket that takes over from it
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if scheme != "https":
            return link.dup()
        if proxy:
            _tunnel(link, f"[{host}]:{port}" if ":" in host else f"{host}:{port}", for_proxy)
        import ssl

        return ssl.create_default_context().wrap_socket(link, server_hostname=host)


def _tunnel(link: socket.socket, target: str, headers: list[str]) -> None:
    link.sendall("\r\n".join([f"CONNECT {target} HTTP/1.1", f"Host: {target}", *headers, "", ""]).encode())
    with link.makefile("rb") as reply:
        if (status := _head(reply)[0]) // 100 != 2:
            raise OSError(f"the proxy answered {status}")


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
