"""Where a GitHub keeps its pages and its API."""

import re

from okl.base.errors import Invalid

GITHUB = "https://github.com"
_ADDRESS = re.compile(r"(?:(https?)://)?([a-z0-9.-]+)(:\d{1,5})?(?:/api/v3)?/*")


def web_url_of(typed: str) -> str:
    """Takes a host, the address of its pages or that of its API."""
    if not (found := _ADDRESS.fullmatch(typed.strip().lower())):
        raise Invalid(f"{typed[:100]!r} is not a GitHub's address, such as https://github.example.com.")
    scheme, host, port = found[1] or "https", found[2], found[3] or ""
    if scheme == "http" and host not in ("localhost", "127.0.0.1"):
        raise Invalid("GitHub's address must start with https://, because credentials are sent to it.")
    if _is_cloud(host):
        host = host.removeprefix("api.").removeprefix("www.")
    return f"{scheme}://{host}{port}"


def api_url_of(web_url: str) -> str:
    host = web_url.partition("://")[2]
    return f"https://api.{host}" if _is_cloud(host) else f"{web_url}/api/v3"


def _is_cloud(host: str) -> bool:
    return f".{host}".endswith((".github.com", ".ghe.com"))
