"""Time whole hook processes, commands and MCP calls, in a wired checkout, with a real server and with a rulebook.

    python -m benchmarks.hooks DATA [--peer OKL] [--lessons 200] [--rounds 20]

The lessons and prompts come from ranking.jsonl.gz, and the checkout is Python's standard library.
"""

import argparse
import gzip
import itertools
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import anyio
import requests
from mcp import Client, StdioServerParameters

from okl.local.agents.responder import COULD_NOT_CHECK
from tests.support.harness import OKL, Deployment
from tests.support.servers import free_port, is_listening, wait_until

BLOCKER = {"kind": "ast", "language": "python", "pattern": "datetime.utcnow()", "level": "block"}
GIT = ["git", "-c", "user.name=B", "-c", "user.email=b@example.com"]
SESSIONS = itertools.count()


def rules(data):
    with gzip.open(Path(data, "ranking.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return [rule for line in lines for rule in json.loads(line)["rules"]]


def run(root, env, *commands):
    for command in commands:
        subprocess.run(command, cwd=root, env=env, check=True, capture_output=True)


def make_checkouts(root, clone, env, without_server):
    root.mkdir()
    for path in Path(sysconfig.get_path("stdlib")).glob("*.py"):
        shutil.copy(path, root)
    init, commit = [OKL, "init", "--agent", "claude"], ([*GIT, "add", "."], [*GIT, "commit", "-m", "Start"])
    run(root, env, [*GIT, "init", "-b", "main"], *commit)
    run(root, env, [*GIT, "clone", ".", clone], init)
    run(clone, env, [OKL, "export", "rulebook"], *commit, [*GIT, "remote", "remove", "origin"])
    run(clone, without_server, init)
    with (root / "shlex.py").open("a") as file:
        file.write("def unquote(text):\n    return text.strip()\n")


def time_in_turns(rounds, jobs):
    """By label: what gives a round's command and input, its folder and its environment.

    They take turns, so that noise falls on all alike.
    """
    times = {label: [] for label in jobs}
    for number in range(rounds):
        for label, (job, root, env) in jobs.items():
            command, stdin = job(number)
            used, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
            done = subprocess.run(
                command, input=stdin, cwd=root, env=env, check=True, capture_output=True, text=True
            )
            clock = time.perf_counter() - started
            times[label].append((clock, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used))
            assert COULD_NOT_CHECK not in done.stdout, done.stdout
    for label, samples in times.items():
        clock, cpu = (statistics.median(column) * 1000 for column in zip(*samples, strict=True))
        print(f"{label:<34} {clock:7.1f} ms   {cpu:7.1f} ms of CPU", flush=True)


def command(*arguments, tasks=("",)):
    return lambda number: ([each.format(tasks[number % len(tasks)]) for each in arguments], "")


def hook_events(tasks):
    def edit(path, old, new):
        return {"tool_name": "Edit", "tool_input": {"file_path": path, "old_string": old, "new_string": new}}

    failure = {"tool_name": "Bash", "error": "Exit code 1\n" + "collecting\n" * 5000 + "KeyError: 'id'"}
    return {
        "prompt": ("UserPromptSubmit", [{"prompt": task} for task in tasks]),
        "prompt: ok, with changes": ("UserPromptSubmit", [{"prompt": "ok"}]),
        "session start": ("SessionStart", [{"source": "startup"}]),
        "read": ("PreToolUse", [{"tool_name": "Read", "tool_input": {"file_path": "shlex.py"}}]),
        "edit": ("PreToolUse", [edit("shlex.py", "text.strip()", "text[1:-1]")]),
        "edit refused, 6,000-line file": (
            "PreToolUse",
            [edit("_pydecimal.py", "import sys", "datetime.utcnow()")],
        ),
        "failed command": ("PostToolUseFailure", [failure]),
        "stop": ("Stop", [{}]),
    }


def hook(name, variants):
    def job(number):
        event = {
            "hook_event_name": name,
            "session_id": str(next(SESSIONS)),
            **variants[number % len(variants)],
        }
        return [OKL, "hook", "claude"], json.dumps(event)

    return job


async def time_mcp(tasks, lesson, root, env):
    started = time.perf_counter()
    async with Client(StdioServerParameters(command=OKL, args=["mcp"], cwd=root, env=env)) as client:
        await client.list_tools()
        print(f"{'mcp: start':<34} {(time.perf_counter() - started) * 1000:7.1f} ms")
        for tool, field in {
            "brief": "task",
            "search": "query",
            "show": "",
            "gate": "",
            "record": "title",
        }.items():
            times = []
            for task in tasks:
                started = time.perf_counter()
                arguments = {"lesson_id": lesson} if tool == "show" else {field: task} if field else {}
                assert not (await client.call_tool(tool, arguments)).is_error
                times.append(time.perf_counter() - started)
            print(f"{f'mcp: {tool}':<34} {statistics.median(times) * 1000:7.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument(
        "--peer", help="the okl executable of observed-knowledge-ledger, which gets the same lessons"
    )
    parser.add_argument("--lessons", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=20)
    args = parser.parse_args()
    known = list(itertools.islice(itertools.cycle(rules(args.data)), args.lessons))
    tasks = [rule["title"][:200] for rule in known[:200:7]][: args.rounds]
    events = {label: hook(*each) for label, each in hook_events(tasks).items()}
    with tempfile.TemporaryDirectory() as folder:
        root, clone = Path(folder, "checkout"), Path(folder, "clone")
        with Deployment(Path(folder, "server")) as server:
            for rule in known:
                server.post("/lessons", {"repo": "acme/shop", "title": rule["title"], "body": rule["body"]})
            lesson = server.record("Use aware datetimes", detector=BLOCKER)
            env = server.client_env()
            env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed okl has its bytecode
            alone = {name: value for name, value in env.items() if not name.startswith("OKL_")}
            make_checkouts(root, clone, env, alone)
            jobs = {
                "prompt": events.pop("prompt"),
                "okl brief": command(OKL, "brief", "{}", tasks=tasks),
                "okl show": command(OKL, "show", lesson),
                "okl gate": command(OKL, "gate"),
            }
            # A checkout is searched once a day for each name that a lesson cites, which is not timed here.
            for number, (place, variables) in itertools.product(
                range(len(tasks)), [(root, env), (clone, alone)]
            ):
                arguments, event = jobs["prompt"](number)
                subprocess.run(arguments, input=event.encode(), cwd=place, env=variables, capture_output=True)
            turns = {"python, doing nothing": (command(sys.executable, "-c", ""), root, env)}
            if args.peer:
                turns["the peer's command"] = peers_command(args.peer, known, tasks, Path(folder), alone)
            turns |= {label: (job, root, env) for label, job in jobs.items()}
            turns |= {f"okl {name}": (command(OKL, name), root, env) for name in ("list", "--help")}
            turns |= {f"{label}, from a rulebook": (job, clone, alone) for label, job in jobs.items()}
            time_in_turns(args.rounds, turns | {label: (job, root, env) for label, job in events.items()})
            anyio.run(time_mcp, tasks, lesson, os.fspath(root), env)
        time_in_turns(args.rounds, {"prompt, from the snapshot": (jobs["prompt"], root, env)})


def peers_command(peer, known, tasks, folder, env):
    env = env | {"OKL_DATABASE_URL": f"sqlite:///{folder}/peer.db"}
    with subprocess.Popen(
        [peer, "serve", "--host", "127.0.0.1", "--port", str(port := free_port())],
        cwd=folder,
        env=env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as serving:
        try:
            wait_until(lambda: is_listening(port), "the peer")
            for rule in known:
                lesson = {"type": "Rule", "scope": "repo:acme/shop", "repo": "acme/shop"}
                lesson |= {"title": rule["title"], "body": rule["body"]}
                requests.post(f"http://127.0.0.1:{port}/record", json=lesson).raise_for_status()
        finally:
            serving.terminate()
    return command(peer, "check", "--repo", "acme/shop", "--task={}", tasks=tasks), folder, env


if __name__ == "__main__":
    main()
