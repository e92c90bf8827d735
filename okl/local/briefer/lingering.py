"""The process that a hook leaves behind to brief the next ones. `start` gives it its socket.

It ends when nobody has asked for a while, or when its socket's file is deleted.
"""

import _socket
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

from okl.base.errors import OklError
from okl.local.briefer.answering import answer
from okl.local.client.config import Config
from okl.local.rulebook.watching import WatchedRulebook

_SECONDS_BETWEEN_LOOKS = 2


def start(address: str, linger: int, link: _socket.socket) -> None:
    """`link` waits in its queue. Of two that start at once, the later takes the address, and the other ends."""
    os.makedirs(os.path.dirname(address), mode=0o700, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(own := f"{address}.{os.getpid()}")
        listener.listen()
        link.connect(own)
        identity = os.stat(own).st_ino
        os.replace(own, address)
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, address, str(identity), str(linger)],
            stdin=listener.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=os.environ | {"OKL_HOME": os.path.dirname(os.path.dirname(address))},
            start_new_session=True,
        )


def _serve(listener: socket.socket, address: str, identity: int, linger: int) -> None:
    rulebook, asked_at = WatchedRulebook(), time.monotonic()
    listener.settimeout(_SECONDS_BETWEEN_LOOKS)
    while True:
        try:
            link, _ = listener.accept()
        except TimeoutError:
            if not os.path.exists(address) or os.stat(address).st_ino != identity:
                return
            if time.monotonic() - asked_at > linger:
                os.remove(address)
                return
        else:
            with link, suppress(OSError, ValueError, OklError):  # the caller will meet the cause itself
                _reply(link, rulebook)
            asked_at = time.monotonic()


def _reply(link: socket.socket, rulebook: WatchedRulebook) -> None:
    link.settimeout(_SECONDS_BETWEEN_LOOKS)
    with link.makefile("rb") as lines:
        folder, repo, first, request = json.loads(lines.readline())
    config = Config(folder, repo)
    link.sendall(json.dumps(answer(config, rulebook.current(config, first), request)).encode())


if __name__ == "__main__":
    _serve(socket.socket(fileno=0), sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
