"""Time the three ways in which lessons arrive, each until all its jobs are done.

Usage: python -m benchmarks.learning DATA_FOLDER webhooks DELIVERIES [OKL]...
       python -m benchmarks.learning DATA_FOLDER import LESSONS [OKL]...
       python -m benchmarks.learning DATA_FOLDER learn DELIVERIES [none|command]...

Deliveries are Neovim's. Past its 21,322, the history comes again under new ids. One client sends the webhooks.
OKL is the program of another install, to compare with. `command` is the instant reader. Linux only.
"""

import gzip
import json
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import count, cycle, islice
from pathlib import Path

from benchmarks import hooks, webhooks
from tests.support.harness import OKL, Deployment, environment


def deliveries(data, wanted):
    def endless():
        for turn in count():
            with gzip.open(Path(data, "history/neovim.jsonl.gz")) as lines:
                yield from (shifted(json.loads(line), turn) for line in lines)

    return islice(endless(), wanted)


def shifted(delivery, turn):
    pull, comment = (delivery["payload"].get(part, {}) for part in ("pull_request", "comment"))
    pull["number"] += turn * 100_000
    for name in {"id", "in_reply_to_id"} & set(comment):
        comment[name] += turn * 10**10
    return delivery


def write_history(path, data, wanted):
    with path.open("w") as file:
        file.writelines(json.dumps(each) + "\n" for each in deliveries(data, wanted))
    return path


def write_pack(path, data, wanted):
    known = enumerate(islice(cycle(hooks.rules(data)), wanted))
    nodes = [{"title": f"{rule['title']} ({n})", "body": rule["body"]} for n, rule in known]
    path.write_text(json.dumps({"nodes": nodes}))
    return path


def instant_reader(log):
    log.touch()
    script = Path(__file__).with_name("instant_reader.py")
    return {"OKL_LLM_COMMAND": shlex.join([sys.executable, "-S", str(script), str(log)])}


def server_cpu(server):
    user, system = Path(f"/proc/{server.processes['web'].pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / 100


def timed(server, action):
    started, used = time.perf_counter(), server_cpu(server)
    action()
    while server.get("/status")["pending"]:
        time.sleep(0.1)
    server.settle()
    seconds = time.perf_counter() - started
    return seconds, f"{seconds:.1f} s, with {server_cpu(server) - used:.1f} s of the server's CPU"


def time_webhooks(folder, data, size, program):
    requests = [webhooks.request_for(each) for each in deliveries(data, size)]
    with Deployment(folder, program=program) as server:
        seconds, figure = timed(server, lambda: webhooks.load(server.port, requests, clients=1))
    return f"{size / seconds:.0f} a second; {figure}"


def time_import(folder, data, size, program):
    pack = write_pack(folder / "pack.json", data, size)
    with Deployment(folder, program=program) as server:
        return timed(server, lambda: server.cli("import", pack, "--yes").check_returncode())[1]


def time_learn(folder, data, size, reader):
    history, log = write_history(folder / "history.jsonl", data, size), folder / "reader.log"
    env = environment(OKL_HOME=str(folder / "home"), HOME=str(folder), **instant_reader(log))
    started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [OKL, "learn", "--from", history, "--with", reader, "--yes"]
    subprocess.run(command, env=env, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    calls = [line.split() for line in log.read_text().splitlines()]
    readers = sum(float(spent) for _, spent in calls)
    return (
        f"{seconds - readers:.1f} s, with {sum(usage[:2]) - used - readers:.1f} s of CPU, "
        f"less the reader's {readers:.1f} s for {dict(Counter(task for task, _ in calls))}"
    )


def main(data, what, size, *variants):
    measure = {"webhooks": time_webhooks, "import": time_import, "learn": time_learn}[what]
    for variant in (variants or ("none", "command")) if what == "learn" else (OKL, *variants):
        with tempfile.TemporaryDirectory() as folder:
            print(f"{what} {size}, {variant}: {measure(Path(folder), data, int(size), variant)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
