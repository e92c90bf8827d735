"""Logs written for these tests, in the shapes that CI systems print."""

import io

from okl.engine.ci.explain import explain

UNFORMATTED = "Would reformat: {}\n1 file would be reformatted, 41 files already formatted"
STALE_CLIENT = "error: api/client.py is out of date with api/schema.yaml; run `make client`"


def actions_log(command, output, clock="09:15:02"):
    lines = [
        "Complete job name: checks",
        "##[group]Run actions/checkout@v4",
        "with:",
        "  token: ***",
        "##[endgroup]",
        "fatal: not a git repository (or any of the parent directories): .git",
        f"##[group]Run {command}",
        f"\x1b[36;1m{command}\x1b[0m",
        "shell: /usr/bin/bash -e {0}",
        "##[endgroup]",
        *output.split("\n"),
        "##[error]Process completed with exit code 1.",
        "Post job cleanup.",
        *(f"[command]/usr/bin/git config --local --unset-all key{n}" for n in range(60)),
    ]
    return "\ufeff" + "".join(f"2026-03-04T{clock}.1234567Z {line}\n" for line in lines)


def pytest_output(*failures, folder="/home/runner/work/shop/shop", line=14, seconds="1.52"):
    """Each failure is a test's name and its error."""
    blocks = [
        f"________ {name} ________\n\n    def {name}():\n>       run()\nE       {error}\n\n"
        f"{folder}/tests/test_cart.py:{line}: in {name}"
        for name, error in failures
    ]
    summary = [f"FAILED tests/test_cart.py::{name} - {error}" for name, error in failures]
    tally = f"===== {len(failures)} failed, 80 passed in {seconds}s ====="
    return "\n".join(["===== FAILURES =====", *blocks, *summary, tally])


def chatter(count):
    return "\n".join(f"step {n} of the build has finished" for n in range(count))


def explained(log):
    return explain(io.BytesIO(log if isinstance(log, bytes) else log.encode()))


def shown(log):
    return "\n".join(entry.text for entry in explained(log).excerpt)
