"""The whole fake: its people, repositories, credentials, clock, faults and webhooks."""

import contextlib
import hashlib
import hmac
import itertools
import json
import secrets
import threading
import time
import uuid
from collections import deque
from dataclasses import dataclass, field

from tests.fake_github.apps import EVERY_PERMISSION, App, Installation
from tests.fake_github.repo import Repo
from tests.fake_github.server import Fault, Server

_ids = itertools.count(3_000_000_000)  # GitHub's ids no longer fit 32 bits


@dataclass
class Caller:
    login: str
    installation: Installation | None = None
    expires: float = float("inf")


@dataclass
class Delivery:
    event: str
    payload: dict
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))

    def signed(self, secret):
        """The headers and the body of this webhook."""
        body = json.dumps(self.payload).encode()
        return {
            "Content-Type": "application/json",
            "X-GitHub-Event": self.event,
            "X-GitHub-Delivery": self.guid,
            "X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest(),
        }, body


class FakeGitHub:
    """Laid out like Enterprise Server: pages at `url`, the API at `api_url`."""

    def __init__(self):
        self.repos, self.apps, self.installations, self.tokens, self.codes = {}, {}, {}, {}, {}
        self.downloads, self.faults, self.requests, self.deliveries = {}, [], [], []
        self.page_size = 100
        self.slow_listings = {}  # by the end of a path: the largest page that does not time out
        self.rate_limit, self.used, self.rate_resets = 5000, 0, int(time.time()) + 3600
        self.browser_user = "admin"
        self.lock = threading.RLock()
        self.people, self._unsent = {}, deque()
        self._receiver, self._secret, self._losing = None, None, False
        self.ahead, self._last_tick = 0, 0
        self._server = Server(self)
        self.url = self._server.url
        self.api_url = f"{self.url}/api/v3"

    def close(self):
        self._server.close()

    def next_id(self):
        return next(_ids)

    def now(self):
        return int(time.time() + self.ahead)

    def tick(self):
        """A timestamp for something that happens now, at least a second after the last."""
        self._last_tick = max(self.now(), self._last_tick + 1)
        return self.timestamp()

    def timestamp(self):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(max(self.now(), self._last_tick)))

    @contextlib.contextmanager
    def long_ago(self, days=30):
        """What happens inside is history: it is dated back, and sends no webhooks."""
        present, self._last_tick = self._last_tick, 0
        self.ahead -= days * 86400
        with self.losing_webhooks():
            yield
        self.ahead, self._last_tick = self.ahead + days * 86400, present

    def user(self, login):
        """None stands for a deleted account."""
        if login is None:
            return None
        if login not in self.people:
            kind = "Bot" if login.endswith("[bot]") else "User"
            self.people[login] = {"login": login, "id": self.next_id(), "type": kind}
        return self.people[login]

    def repo(self, full_name="acme/shop", files=None, private=False):
        """A new repository, in which `admin` is an admin and `maya`, `noor` and `omar` can write."""
        repo = Repo(self, full_name, files or {"README.md": "Hello\n"}, private)
        self.repos[full_name.lower()] = repo
        return repo

    def app(self, slug="okl-acme", permissions=EVERY_PERMISSION, **details):
        app = App(self, self.next_id(), slug, dict(permissions), **details)
        self.apps[app.id] = app
        return app

    def token(self, login="admin", installation=None, lifetime=float("inf")):
        token = ("ghs_" if installation else "ghp_") + secrets.token_hex(18)
        self.tokens[token] = Caller(login, installation, time.time() + lifetime)
        return token

    def revoke_tokens(self):
        self.tokens.clear()

    def fail(
        self, method, path, status=502, *, times=1, after=0, applied=False, headers=None, message="Oops"
    ):
        """Fail requests whose path matches the pattern, once `after` of them have passed.

        With `applied`, the request takes effect all the same. A status of None drops the connection.
        """
        self.faults.append(Fault(method, path, status, times, after, applied, headers, message))

    def exhaust_rate_limit(self, seconds=3600, leaving=0):
        self.used, self.rate_resets = self.rate_limit - leaving, self.now() + seconds

    def download_link(self, content):
        name = secrets.token_hex()
        self.downloads[name] = content
        return f"{self.url}/downloads/{name}"

    @property
    def writes(self):
        """The requests that tried to change a repository."""
        return [seen for seen in self.requests if seen.method != "GET" and seen.path.startswith("/repos")]

    def send_webhooks(self, receiver, secret):
        """From now on, call `receiver(headers, body)` with each signed webhook."""
        self._receiver, self._secret = receiver, secret

    @contextlib.contextmanager
    def losing_webhooks(self):
        self._losing = True
        yield
        self._losing = False

    def emit(self, event, payload):
        delivery = Delivery(event, json.loads(json.dumps(payload)))
        self.deliveries.append(delivery)
        if self._receiver and not self._losing:
            self._unsent.append(delivery)
        if not self._server.is_answering():
            self.flush()

    def flush(self):
        """Send the webhooks that okl's own requests caused, and say whether there were any."""
        waiting = bool(self._unsent)
        while self._unsent:
            self.redeliver(self._unsent.popleft())
        return waiting

    def redeliver(self, delivery):
        self._receiver(*delivery.signed(self._secret))
