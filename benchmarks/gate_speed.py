"""Time the gate against the prompt hook, in one run.

Usage: python -m benchmarks.gate_speed [ROUNDS]

The pushed code is Python's standard library. Of the 500 detectors, one in ten is built from names that this
code uses, so that files are really parsed and searched.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from tests.support.harness import OKL, Deployment

SIZES = (1_000, 10_000, 100_000)
USED = "isinstance len getattr hasattr open range int str tuple list dict set sorted repr print".split()  # noqa: SIM905


def lessons():
    for n in range(500):
        name = f"old_call{n}" if n % 10 else USED[n // 10 % len(USED)]
        lesson = {
            "title": f"Use new_call{n} for job {n}",
            "body": f"Helper {n} is unsafe. Call `new_call{n}`.",
        }
        if n < 350:
            detector = {
                "kind": "ast",
                "language": "python",
                "pattern": f"{name}($A, $B, $C, $D, $E, None, $$$)",
            }
        elif n < 490:
            detector = {"kind": "regex", "pattern": rf"\b{name}\(\s*['\"]secret{n}"}
        else:
            detector = {"kind": "companion", "pattern": f"migrations{n}/"}
            lesson["paths"] = [f"models{n}/"]
        yield lesson | {"detector": detector | {"level": "block"}}


def library_files(lines):
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        if path.name[0] != "_" and lines > 0:
            kept = path.read_text(encoding="utf-8").splitlines(keepends=True)[:lines]
            lines -= len(kept)
            yield path.name, "".join(kept)


def timed(action):
    """Milliseconds on the clock, and of the client's CPU."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, used = time.perf_counter(), cpu()
    action()
    return 1000 * (time.perf_counter() - start), 1000 * (cpu() - used)


def cases(server, work):
    env = server.client_env() | {"PYTHONPYCACHEPREFIX": str(work.parent / "bytecode")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)

    def run(*command, stdin=""):
        done = subprocess.run(command, cwd=work, env=env, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit():
        run("git", "add", "-A")
        run(
            "git",
            "-c",
            "user.name=T",
            "-c",
            "user.email=t@example.com",
            "commit",
            "--allow-empty",
            "-m",
            "Add",
        )
        return run("git", "rev-parse", "HEAD").strip()

    def prompt():
        event = {"hook_event_name": "UserPromptSubmit", "session_id": os.urandom(8).hex(), "cwd": str(work)}
        run(OKL, "hook", "claude", stdin=json.dumps(event | {"prompt": "call helper 7 in the export job"}))

    run("git", "init")
    base = commit()
    yield "prompt hook", prompt
    for size in SIZES:
        run("git", "checkout", "--detach", base)
        for name, text in library_files(size):
            (work / name).write_text(text, encoding="utf-8")
        tip = commit()
        refs = f"HEAD {tip} refs/heads/main {base}\n"
        yield f"pre-push, {size:,} lines", lambda refs=refs: run(OKL, "gate", "--pre-push", stdin=refs)
        body = {"repo": "acme/shop", "diff": run("git", "diff", base, tip)}
        yield f"POST /gate, {size:,} lines", lambda body=body: server.post("/gate", body)
    run("git", "checkout", "--detach", base)


def main(rounds="9"):
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder, "server")) as server:
        for lesson in lessons():
            server.post("/lessons", {"repo": "acme/shop", **lesson})
        server.settle()
        (work := Path(folder, "work")).mkdir()
        actions = dict(cases(server, work))
        # Interleaved, so that a busy moment hits all alike. The first round fills the caches.
        samples = [{name: timed(action) for name, action in actions.items()} for _ in range(int(rounds) + 1)][
            1:
        ]
    medians = {
        name: [statistics.median(s[name][part] for s in samples) for part in (0, 1)] for name in actions
    }
    for name, (clock, cpu) in medians.items():
        ratio = clock / medians["prompt hook"][0]
        print(f"{name:28} {clock:7.0f} ms {ratio:6.1f} x the hook   client CPU {cpu:6.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
