"""What okl asks of GitHub: the least permissions, and the events that it uses."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

from okl.base.errors import Invalid

CHECK_NAME, REVIEW_NAME = "okl", "okl review"

SET_UP_CALLBACK = "/setup/github/callback"
SET_UP_PAGE = "/setup"
SIGN_IN_CALLBACK = "/sign-in/github/callback"

PERMISSIONS = {
    "pull_requests": "write",  # replies
    "checks": "write",  # the gate's check run
    "contents": "read",  # merged code and .okl/config.toml
    "issues": "read",  # general comments on pull requests
    "actions": "read",  # logs of failed jobs
    "statuses": "read",  # failures of other CI systems
    "merge_queues": "read",
    "metadata": "read",
}
REPOSITORY_EVENTS = [
    "check_run",
    "issue_comment",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "pull_request_review_thread",
    "push",
    "repository",
    "status",
    "workflow_job",
    "workflow_run",
]


def manifest_for(name: str, okl_url: str) -> dict[str, Any]:
    """Where GitHub cannot reach okl, the App gets no webhook, and okl polls."""
    okl_url = okl_url.rstrip("/")
    manifest = {
        "name": name,
        "url": okl_url,
        "description": "Learns from reviews, so that no reviewer has to say the same thing twice.",
        "public": False,
        "redirect_url": okl_url + SET_UP_CALLBACK,
        "setup_url": okl_url + SET_UP_PAGE,
        "setup_on_update": True,
        "callback_urls": [okl_url + SIGN_IN_CALLBACK],
        "default_permissions": PERMISSIONS,
    }
    if _is_this_machine(okl_url):
        return manifest
    hook = {"url": webhook_url(okl_url)}
    return manifest | {"hook_attributes": hook, "default_events": [*REPOSITORY_EVENTS, "merge_group"]}


def webhook_url(okl_url: str | None) -> str:
    if okl_url is None or _is_this_machine(okl_url):
        raise Invalid(
            "A webhook needs OKL_PUBLIC_URL set to an address that GitHub can reach. Without one, okl polls."
        )
    return f"{okl_url.rstrip('/')}/webhooks/github"


def _is_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified
