"""okl and the fake GitHub, wired to each other."""

from okl.platform.jobs.tables import Job
from okl.remote.github.outbox import SECONDS_BETWEEN_WRITES, SEND
from tests.support.harness import SECRET


class Scene:
    """Act on `repo`, then call `settle` or `advance` to let okl catch up."""

    def __init__(self, okl, github, repo=None):
        self.okl, self.github, self.repo = okl, github, repo or github.repo()

    def connect_app(self):
        self.app = self.github.app()
        details = {
            "app_id": self.app.id,
            "private_key": self.app.pem,
            "client_secret": self.app.client_secret,
        }
        self.okl.post("/github/app", {"url": self.github.url, "webhook_secret": SECRET, **details})
        self.listen(SECRET)
        self.installation = self.app.install(self.repo)
        return self.settle()

    def connect_token(self, login="admin", posting=True):
        self.okl.post("/github/token", {"url": self.github.url, "token": self.github.token(login)})
        self.okl.post("/github/add", {"repo": self.repo.full_name})
        if posting:
            self.configure(replies="all", check_runs=True)
        return self.settle()

    def configure(self, **settings):
        self.okl.post("/repo/settings", {"repo": self.repo.full_name, "settings": settings})
        return self.settle()

    def listen(self, secret):
        def receive(headers, body):
            reply = self.okl.webhook(body, headers)
            assert reply.status_code == 202, reply.text

        self.github.send_webhooks(receive, secret)

    def settle(self):
        """Until all is done, posts that wait for their turn and the webhooks that they cause included."""
        self.okl.settle()
        while self.github.flush() or self._waited_to_write():
            self.okl.settle()
        return self

    def advance(self, seconds):
        """Let time pass for both."""
        self.github.ahead += seconds
        self.okl.advance(seconds)
        return self.settle()

    def _waited_to_write(self):
        with self.okl.service.read() as db:
            soon = db.query(Job).filter(Job.name == SEND, Job.run_at <= db.now + SECONDS_BETWEEN_WRITES)
            waiting = soon.count()
        if waiting:
            self.okl.ahead += SECONDS_BETWEEN_WRITES
            self.github.ahead += SECONDS_BETWEEN_WRITES
        return waiting
