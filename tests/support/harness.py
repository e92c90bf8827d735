"""Drive okl as GitHub and its users do: in this process, or as real processes."""

import hmac
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import ClassVar

import requests
from litestar.testing import TestClient

from app.application import create_app
from app.webhook import Committer
from okl.platform.jobs.tables import Job
from okl.platform.jobs.worker import Worker, sweep
from okl.platform.settings import load_settings
from okl.platform.store.migrate import migrate
from okl.wiring.startup import build_service
from tests.support.servers import free_port, is_listening, wait_until

SECRET = "test-webhook-secret"
TOKEN = "test-admin-token"
OKL = str(Path(sys.executable).with_name("okl"))


def signed(body, event, delivery="a-delivery", secret=SECRET):
    signature = "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
    return {"X-GitHub-Event": event, "X-GitHub-Delivery": delivery, "X-Hub-Signature-256": signature}


def environment(**extra):
    """This process's environment without its okl settings."""
    return {name: value for name, value in os.environ.items() if not name.startswith("OKL_")} | extra


class Driver:
    def request(self, method, path, body=None, token=TOKEN, **query):
        """`path` is under /api/v1. Returns the response, whatever its status."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self.http.request(method, f"{self.url}/api/v1{path}", json=body, params=query, headers=headers)

    def call(self, method, path, body=None, token=TOKEN, **query):
        reply = self.request(method, path, body, token, **query)
        assert reply.status_code < 300, f"{path} answered {reply.status_code}: {reply.text}"
        return reply.json() if reply.content else None

    def get(self, path, **query):
        return self.call("GET", path, **query)

    def post(self, path, body=None, **query):
        return self.call("POST", path, body or {}, **query)

    def deliver(self, delivery, secret=SECRET):
        body = json.dumps(delivery["payload"]).encode()
        return self.webhook(body, signed(body, delivery["event"], delivery["delivery"], secret))

    def send(self, *deliveries):
        """Deliver each, then wait until all the work is done."""
        for delivery in deliveries:
            reply = self.deliver(delivery)
            assert reply.status_code == 202, reply.text
        self.settle()

    def lessons(self, repo="acme/shop", **filters):
        """Oldest first."""
        return self.get("/lessons", repo=repo, limit=1000, **filters)["items"][::-1]

    def states(self, repo="acme/shop"):
        return [lesson["state"] for lesson in self.lessons(repo)]

    def show(self, lesson_id):
        return self.get(f"/lessons/{lesson_id}")

    def record(self, title, repo="acme/shop", **fields):
        lesson = self.post("/lessons", {"repo": repo, "title": title, **fields})
        self.settle()
        return lesson["id"]

    def token(self, role, *repos):
        name = f"{role}-{len(self.get('/tokens'))}"
        return self.post("/tokens", {"name": name, "role": role, "repos": list(repos) or None})["token"]


class InProcess(Driver):
    """The real app and store. Jobs run only in `settle`, and the clock can be moved."""

    url = ""
    # Building the app takes longer than most tests, and all that it remembers is in its `state`.
    idle_apps: ClassVar = []

    def __init__(self, home, **settings):
        given = {"OKL_HOME": str(home), "OKL_WEBHOOK_SECRET": SECRET, "OKL_ADMIN_TOKEN": TOKEN, **settings}
        self.service = build_service(load_settings(given))
        migrate(self.service.engine)
        self.ahead = 0
        self.service.clock = lambda: time.time() + self.ahead
        app = self.idle_apps.pop() if self.idle_apps else create_app(self.service)
        app.state.update(service=self.service, committer=Committer(self.service))
        self.http = TestClient(app, raise_server_exceptions=False)

    def __enter__(self):
        self.http.__enter__()
        return self

    def __exit__(self, *failure):
        self.http.__exit__(*failure)
        self.idle_apps.append(self.http.app)
        self.service.close()

    def webhook(self, body, headers):
        return self.http.post("/webhooks/github", content=body, headers=headers)

    def settle(self, allow_errors=False):
        Worker(self.service).drain_all()
        with self.service.read() as db:
            errors = [job.error for job in db.query(Job).filter(Job.error.is_not(None), Job.attempts > 0)]
        assert allow_errors or not errors, errors

    def advance(self, seconds, allow_errors=False):
        """Let time pass, and run the schedules, timers and retries that fall due."""
        self.ahead += seconds
        sweep(self.service)
        self.settle(allow_errors)


class Deployment(Driver):
    """`okl serve` as a process, with Celery workers and beat when the settings name Redis."""

    def __init__(self, folder, workers=1, program=OKL, **settings):
        self.program = program
        self.folder, self.port, self.workers = Path(folder), free_port(), workers
        self.folder.mkdir(parents=True, exist_ok=True)
        self.url = f"http://127.0.0.1:{self.port}"
        home = str(self.folder / "home")
        self.env = environment(OKL_HOME=home, OKL_WEBHOOK_SECRET=SECRET, OKL_ADMIN_TOKEN=TOKEN) | settings
        self.http = requests.Session()
        self.processes = {}

    def __enter__(self):
        try:
            self.start_web()
            if "OKL_REDIS_URL" in self.env:
                self.start("beat", "beat")
                for number in range(self.workers):
                    self.start(f"worker{number}", "worker")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for name in list(self.processes):
            self.kill(name)
        self.http.close()

    def start(self, name, *arguments):
        with (self.folder / f"{name}.log").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                [self.program, *arguments],
                env=self.env,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                stdin=subprocess.DEVNULL,
            )

    def start_web(self):
        self.start("web", "serve", "--port", str(self.port))
        wait_until(lambda: is_listening(self.port) or self.processes["web"].poll() is not None, "the server")
        assert self.processes["web"].poll() is None, self.log()
        assert self.http.get(f"{self.url}/healthz").ok

    def kill(self, name="web", how=signal.SIGKILL):
        process = self.processes.pop(name)
        process.send_signal(how)
        return process.wait()

    def log(self, name="web"):
        return (self.folder / f"{name}.log").read_text()

    def webhook(self, body, headers):
        return self.http.post(f"{self.url}/webhooks/github", data=body, headers=headers)

    def settle(self):
        wait_until(lambda: not self.get("/status")["pending"], "the jobs")
        assert not self.get("/jobs/failed")

    def client_env(self, repo="acme/shop", token=TOKEN):
        """With a HOME of its own, so that nothing touches the developer's settings."""
        (home := self.folder / "client").mkdir(exist_ok=True)
        path = f"{Path(OKL).parent}{os.pathsep}{os.environ['PATH']}"
        return environment(
            OKL_URL=self.url, OKL_TOKEN=token, OKL_REPO=repo, OKL_HOME=str(home), HOME=str(home), PATH=path
        )

    def cli(self, *arguments, repo="acme/shop", token=TOKEN, cwd=None, input=None):
        return subprocess.run(
            [self.program, *map(str, arguments)],
            env=self.client_env(repo, token),
            cwd=cwd or self.folder,
            input=input or "",
            capture_output=True,
            text=True,
        )
