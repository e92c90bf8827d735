"""The proxy that the environment names for a server. Only imported where there is one."""

from base64 import b64encode
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]


def proxy_for(scheme: str, host: str, port: int) -> tuple[str, int, list[str]] | None:
    """Its host and port, and the header lines that are meant for it."""
    proxies = getproxies_environment()
    address = proxies.get(scheme)
    if not address or _is_loopback(host) or proxy_bypass_environment(f"{host}:{port}", proxies):
        return None
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    if proxy.scheme != "http" or not proxy.hostname:
        raise ValueError(f"{scheme.upper()}_PROXY must be an http:// address")
    login = b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    return proxy.hostname, proxy.port or 80, [f"Proxy-Authorization: Basic {login}"] if proxy.username else []


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
