"""Run a reader's program so that nothing which it starts outlives the question."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

# The program has a process group of its own, which the terminal's Ctrl-C does not reach, and Python tells
# only its main thread. This shell stays in our group. It ends the program's on a signal, or when we are gone.
_WATCHER = 'trap : INT TERM HUP; read -r line; kill -s KILL -- "-$0"'


class Finished(NamedTuple):
    status: int
    output: str
    errors: str


def environment_without(*prefixes: str) -> dict[str, str]:
    """No reader gets okl's own settings, which hold its secrets."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("OKL_", *prefixes))}


def run(
    command: Sequence[str],
    text: str,
    environment: Mapping[str, str],
    timeout: float,
    folder: Path | None = None,
) -> Finished:
    """Raises OSError if it cannot start, and subprocess.TimeoutExpired."""
    # Files, because a pipe stays open for as long as any helper that the program left behind.
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(text.encode(errors="replace"))
        given.seek(0)
        child = subprocess.Popen(
            command,
            stdin=given,
            stdout=output,
            stderr=errors,
            env=environment,
            cwd=folder,
            start_new_session=True,
        )
        try:
            with _watched(child.pid):
                status = child.wait(timeout)
        finally:
            _end(child)
        output.seek(0)
        errors.seek(0)
        return Finished(
            status, output.read().decode(errors="replace"), errors.read().decode(errors="replace")
        )


@contextmanager
def _watched(group: int) -> Iterator[None]:
    if sys.platform == "win32":  # where Ctrl-C reaches every program of the console
        yield
        return
    watcher = ["/bin/sh", "-c", _WATCHER, str(group)]
    with subprocess.Popen(watcher, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, env={}) as watching:
        try:
            yield
        finally:
            watching.kill()


def _end(child: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()
