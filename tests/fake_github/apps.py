"""GitHub Apps and their installations."""

import functools
import secrets
from dataclasses import dataclass, field

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

EVERY_PERMISSION = {
    "pull_requests": "write",
    "checks": "write",
    "contents": "read",
    "actions": "read",
    "issues": "read",
    "statuses": "read",
    "metadata": "read",
}


@functools.cache
def private_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass(eq=False)
class App:
    hub: object
    id: int
    slug: str
    permissions: dict
    events: list | None = None
    webhook_secret: str | None = None
    callback_urls: list = field(default_factory=list)
    client_secret: str = field(default_factory=secrets.token_hex)

    @property
    def client_id(self):
        return f"Iv23li{self.id}"

    @property
    def login(self):
        return f"{self.slug}[bot]"

    @property
    def pem(self):
        encoding, layout = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
        return private_key().private_bytes(encoding, layout, serialization.NoEncryption()).decode()

    def install(self, *repos):
        installation = Installation(self, self.hub.next_id(), repos[0].owner, list(repos))
        self.hub.installations[installation.id] = installation
        installation.announce("installation", "created", repositories=_briefly(repos))
        return installation

    def json(self):
        return {
            "id": self.id,
            "slug": self.slug,
            "name": self.slug,
            "client_id": self.client_id,
            "html_url": f"{self.hub.url}/apps/{self.slug}",
            "permissions": self.permissions,
            "events": self.events or [],
        }


@dataclass(eq=False)
class Installation:
    app: App
    id: int
    account: str
    repos: list
    suspended_at: str | None = None

    def add(self, repo):
        self.repos.append(repo)
        self._announce_repos("added", added=[repo], removed=[])

    def remove(self, repo):
        self.repos.remove(repo)
        self._announce_repos("removed", added=[], removed=[repo])

    def suspend(self):
        self.suspended_at = self.app.hub.tick()
        self.announce("installation", "suspend")

    def unsuspend(self):
        self.suspended_at = None
        self.announce("installation", "unsuspend")

    def delete(self):
        del self.app.hub.installations[self.id]
        self.announce("installation", "deleted", repositories=_briefly(self.repos))

    def announce(self, event, action, **fields):
        hub = self.app.hub
        hub.emit(
            event, {"action": action, "installation": self.json(), "sender": hub.user("admin"), **fields}
        )

    def _announce_repos(self, action, added, removed):
        lists = {"repositories_added": _briefly(added), "repositories_removed": _briefly(removed)}
        self.announce("installation_repositories", action, **lists)

    def json(self):
        return {
            "id": self.id,
            "app_id": self.app.id,
            "app_slug": self.app.slug,
            "account": self.app.hub.user(self.account),
            "permissions": self.app.permissions,
            "suspended_at": self.suspended_at,
        }


def _briefly(repos):
    """Installation events name repositories with these few fields only."""
    return [{key: repo.json()[key] for key in ("id", "name", "full_name", "private")} for repo in repos]
