"""Time every interface, at the usual size and ten times it, on both databases, with peak memory.

Usage: python -m benchmarks.interfaces DATA_FOLDER [sqlite|postgresql]...

The usual size is 500 lessons, 500 deliveries, a 1,000-line diff with 50 detectors, 500 commits and a 2 MB log.
`okl learn` gets 200 deliveries and `okl review` 500 lines, with the instant reader. With PostgreSQL, jobs run on a
Celery worker. Memory is the peak of a command's own process, and at the end that of the server's. Linux only.
"""

import gzip
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from uuid import uuid4

import anyio
from mcp import Client, StdioServerParameters

from benchmarks import backfill, gate_speed, hooks, learning, webhooks
from tests.fake_github import FakeGitHub
from tests.support.deliveries import Pull
from tests.support.harness import OKL, TOKEN, Deployment
from tests.support.servers import Postgres, Redis, wait_until

REPO = "acme/shop"
ROUNDS = 9
# GNU time, because a child of this large process would report this process's peak as its own.
MEASURED = ["/usr/bin/time", "--format=%M"]


def lines_of(path, count):
    with gzip.open(path, "rb") as lines:
        return b"".join(islice(lines, count))


def median_time(action, inputs):
    times = []
    for each in inputs:
        started = time.perf_counter()
        action(each)
        times.append(time.perf_counter() - started)
    return f"{statistics.median(times) * 1000:,.1f} ms"


def diff_of(lines):
    return "".join(
        f"--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{len(added := text.split(chr(10)))} @@\n+"
        + "\n+".join(added)
        + "\n"
        for name, text in gate_speed.library_files(lines)
    )


def make_checkout(root, commits):
    """Each commit adds the next 20 lines of Python's standard library. The last is dated now."""
    stream, now = [], int(time.time())
    for name, text in gate_speed.library_files(20 * commits):
        lines = text.encode().splitlines(keepends=True)
        for end in range(20, len(lines) + 20, 20):
            content, at = b"".join(lines[:end]), now - commits + len(stream)
            head = f"commit refs/heads/main\ncommitter B <b@example.com> {min(at, now)} +0000\ndata 3\nAdd\n"
            stream.append(f"{head}M 644 inline {name}\ndata {len(content)}\n".encode() + content)
    root.mkdir()
    git(root, "init", "--initial-branch=main")
    git(root, "fast-import", stdin=b"\n".join(stream))
    git(root, "reset", "--hard")
    git(root, "remote", "add", "origin", f"https://github.example/{REPO}")


def git(root, *arguments, stdin=b""):
    command = ["git", "-c", "user.name=B", "-c", "user.email=b@example.com", *arguments]
    subprocess.run(command, cwd=root, input=stdin, check=True, capture_output=True)


class Bench:
    def __init__(self, okl, data, scale):
        self.okl, self.data, self.scale = okl, Path(data), scale
        self.tasks = [rule["title"] for rule in hooks.rules(data)[:500:7]][:ROUNDS]
        self.env = okl.client_env() | learning.instant_reader(okl.folder / "reader.log")
        self.cwd = okl.folder
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)

    def command(self, *arguments, inputs=("",)):
        peaks = []

        def run(text):
            command = [*MEASURED, OKL, *(str(each).replace("{}", text) for each in arguments)]
            done = subprocess.run(
                command, input=text, env=self.env, cwd=self.cwd, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout + done.stderr
            peaks.append(int(done.stderr.split()[-1]))

        return f"{median_time(run, inputs)}, {max(peaks) // 1024} MB"

    def file(self, name, content):
        (path := self.okl.folder / name).write_bytes(content)
        return path

    def exchange(self):
        pack = learning.write_pack(self.okl.folder / "pack.json", self.data, 500 * self.scale)
        yield "import, until searchable", self.command("import", pack, "--yes")
        yield "export", self.command("export", inputs=[""] * 3)

    def briefings(self):
        self.okl.post("/brief", {"repo": REPO, "task": "load the index"})
        yield (
            "brief, HTTP",
            median_time(lambda task: self.okl.post("/brief", {"repo": REPO, "task": task}), self.tasks),
        )
        yield "brief, CLI", self.command("brief", "--task={}", inputs=self.tasks)
        yield "brief, hook", self.hook()
        yield "brief, MCP", anyio.run(self.through_mcp)

    def hook(self):
        prompt = {"hook_event_name": "UserPromptSubmit", "cwd": str(self.cwd)}
        events = [json.dumps(prompt | {"session_id": uuid4().hex, "prompt": task}) for task in self.tasks]
        return self.command("hook", "claude", inputs=events)

    async def through_mcp(self):
        server, times = (
            StdioServerParameters(command=OKL, args=["mcp"], cwd=self.okl.folder, env=self.env),
            [],
        )
        async with Client(server) as client:
            for task in self.tasks:
                started = time.perf_counter()
                assert not (await client.call_tool("brief", {"task": task})).is_error
                times.append(time.perf_counter() - started)
        return f"{statistics.median(times) * 1000:,.1f} ms"

    def gate(self):
        for lesson in islice(gate_speed.lessons(), 0, None, 10 // self.scale):
            self.okl.post("/lessons", {"repo": REPO, **lesson})
        self.okl.settle()
        diff = diff_of(1000 * self.scale)
        yield (
            "gate, HTTP",
            median_time(lambda body: self.okl.post("/gate", body), [{"repo": REPO, "diff": diff}] * ROUNDS),
        )
        yield "gate, CLI", self.command("gate", "-", inputs=[diff] * ROUNDS)

    def checkout(self):
        """Last of the commands, since it leaves them in a clone with no server."""
        self.cwd = self.okl.folder / "checkout"
        make_checkout(self.cwd, 500 * self.scale)
        news = self.file("news.jsonl", json.dumps(Pull(REPO, 1).merge()).encode())
        learn = ("learn", "--from", news, "--with=none", "--yes", "--no-export")
        yield "learn: checkup and backtests on git history", self.command(*learn)
        assert all(each["backtest"]["commit"] for each in self.okl.get("/detectors", repo=REPO))
        yield "rulebook: export", self.command("export", "rulebook")
        git(self.cwd, "add", ".")
        git(self.cwd, "commit", "--message=Add the rulebook")
        self.env = {name: value for name, value in self.env.items() if name not in ("OKL_URL", "OKL_TOKEN")}
        self.env["OKL_HOME"] = str(self.okl.folder / "clone")
        yield "rulebook: first brief, CLI", self.command("brief", "--task=load the index")
        yield "rulebook: brief, CLI", self.command("brief", "--task={}", inputs=self.tasks)
        yield "rulebook: brief, hook", self.hook()
        yield "rulebook: gate, CLI", self.command("gate", "-", inputs=[diff_of(1000 * self.scale)] * 3)
        review = ("review", "--diff=-", "--with=command")
        yield "rulebook: review", self.command(*review, inputs=[diff_of(500 * self.scale)] * 3)

    def explain(self):
        logs = "".join(
            json.loads(line)["log"] for line in lines_of(self.data / "ci-logs.jsonl.gz", None).splitlines()
        )
        log = self.file("job.log", logs.encode()[: 2_000_000 * self.scale])
        yield "explain", self.command("explain", log, "--json", inputs=[""] * 3)

    def history(self):
        recorded = self.file(
            "history.jsonl", lines_of(self.data / "history/neovim.jsonl.gz", 500 * self.scale)
        )
        yield "replay, until searchable", self.command("replay", recorded)
        unread = self.file(
            "unread.jsonl", lines_of(self.data / "history/lspconfig.jsonl.gz", 200 * self.scale)
        )
        learn = ("learn", "--from", unread, "--with=command", "--yes")
        yield "learn, with a reader", self.command(*learn)
        github = FakeGitHub()
        other = self.file("other.jsonl", lines_of(self.data / "history/secp256k1.jsonl.gz", 500 * self.scale))
        repo = backfill.load(github, other)
        self.okl.post("/github/token", {"url": github.url, "token": github.token()})
        self.okl.post("/github/add", {"repo": repo.full_name})
        yield "backfill, until searchable", self.command("backfill", repo.full_name, "--since=2000-01-01")
        self.okl.post("/github/disconnect")
        github.close()

    def dashboard(self):
        self.okl.http.post(f"{self.okl.url}/sign-in", data={"token": TOKEN})
        pages = {
            "overview": "",
            "queue": "/queue",
            "lessons": "/lessons",
            "search": "/lessons?q=validate+input",
        }
        urls = {name: f"/r/{REPO}{path}" for name, path in pages.items()} | {"a lesson": "/lessons/L-7"}
        for name, url in urls.items():
            yield f"dashboard, {name}", median_time(self.page, [url] * ROUNDS)

    def page(self, url):
        assert self.okl.http.get(self.okl.url + url, allow_redirects=False).status_code == 200

    def webhook(self):
        rate, slowest = webhooks.load(self.okl.port, list(webhooks.requests_for(500 * self.scale)))
        yield "webhook, 16 clients", f"{rate:,.0f}/s, p99 {slowest:.0f} ms"

    def memory(self):
        for name in sorted({"web", "worker0"} & set(self.okl.processes)):
            status = Path(f"/proc/{self.okl.processes[name].pid}/status").read_text()
            yield (
                f"peak memory, {name.rstrip('0')}",
                f"{int(status.split('VmHWM:')[1].split()[0]) // 1024} MB",
            )


def measure(data, database, scale):
    with ExitStack() as stack:
        settings = {}
        if database == "postgresql":
            postgres, redis = Postgres(), Redis()
            postgres.start(durable=True)
            stack.callback(postgres.remove)
            redis.start()
            stack.callback(redis.stop)
            settings = {"OKL_DATABASE_URL": postgres.new_database(), "OKL_REDIS_URL": redis.url}
        okl = stack.enter_context(Deployment(stack.enter_context(tempfile.TemporaryDirectory()), **settings))
        wait_until(lambda: okl.get("/status")["workers"], "a worker")
        bench = Bench(okl, data, scale)
        steps = (
            "exchange",
            "briefings",
            "gate",
            "explain",
            "history",
            "checkout",
            "dashboard",
            "webhook",
            "memory",
        )
        for step in steps:
            for name, figure in getattr(bench, step)():
                print(f"{database} x{scale}: {name}: {figure}", file=sys.stderr, flush=True)
                yield name, figure


def main(data, *databases):
    runs = [(database, scale) for database in databases or ("sqlite", "postgresql") for scale in (1, 10)]
    columns = [dict(measure(data, *run)) for run in runs]
    print("| | " + " | ".join(f"{database} ×{scale}" for database, scale in runs) + " |")
    print("|---" * (len(runs) + 1) + "|")
    for name in columns[-1]:
        print(f"| {name} | " + " | ".join(column.get(name, "") for column in columns) + " |")


if __name__ == "__main__":
    main(*sys.argv[1:])
