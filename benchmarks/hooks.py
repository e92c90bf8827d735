"""Time whole hook processes and MCP calls, in a wired checkout, against a real server.

Usage: python -m benchmarks.hooks DATA_FOLDER [LESSONS] [ROUNDS]

The lessons and prompts come from ranking.jsonl.gz, and the checkout is Python's standard library.
"""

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
from mcp import Client, StdioServerParameters

from tests.support.harness import OKL, Deployment

BLOCKER = {"kind": "ast", "language": "python", "pattern": "datetime.utcnow()", "level": "block"}
SESSIONS = itertools.count()


def rules(data):
    with gzip.open(Path(data, "ranking.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return [rule for line in lines for rule in json.loads(line)["rules"]]


def make_checkout(root, env):
    root.mkdir()
    for path in Path(sysconfig.get_path("stdlib")).glob("*.py"):
        shutil.copy(path, root)
    git = ["git", "-c", "user.name=B", "-c", "user.email=b@example.com"]
    for command in ([*git, "init"], [*git, "add", "."], [*git, "commit", "-m", "Start"], [OKL, "init"]):
        subprocess.run(command, cwd=root, env=env, check=True, capture_output=True)
    with (root / "shlex.py").open("a") as file:
        file.write("def unquote(text):\n    return text.strip()\n")


def time_process(label, command, inputs, env):
    times = []
    for stdin in inputs:
        used, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        subprocess.run(command, input=stdin, env=env, check=True, capture_output=True, text=True)
        times.append(
            (time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)
        )
    clock, cpu = (statistics.median(column) * 1000 for column in zip(*times, strict=True))
    print(f"{label:<34} {clock:7.1f} ms   {cpu:7.1f} ms of CPU")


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


def time_hook(label, name, variants, rounds, root, env):
    events = [
        json.dumps({"hook_event_name": name, "session_id": str(next(SESSIONS)), "cwd": str(root), **fields})
        for fields in itertools.islice(itertools.cycle(variants), rounds)
    ]
    time_process(label, [OKL, "hook", "claude"], events, env)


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


def main(data, count="200", rounds="20"):
    known, rounds = rules(data), int(rounds)
    tasks = [rule["title"][:200] for rule in known[:200:7]][:rounds]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "checkout")
        with Deployment(Path(folder, "server")) as server:
            for rule in itertools.islice(itertools.cycle(known), int(count)):
                server.post("/lessons", {"repo": "acme/shop", "title": rule["title"], "body": rule["body"]})
            lesson = server.record("Use aware datetimes", detector=BLOCKER)
            env = server.client_env()
            env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed okl has its bytecode
            make_checkout(root, env)
            time_process("python, doing nothing", [sys.executable, "-c", ""], [""] * rounds, env)
            events = hook_events(tasks)
            for label, (name, variants) in events.items():
                time_hook(label, name, variants, rounds, root, env)
            anyio.run(time_mcp, tasks, lesson, os.fspath(root), env)
        time_hook("prompt, from the snapshot", *events["prompt"], rounds, root, env)


if __name__ == "__main__":
    main(*sys.argv[1:])
