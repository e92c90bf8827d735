"""Ask the process that keeps the ranker loaded, since loading it takes six times as long as the rest of a hook.

It only saves time. Whatever goes wrong with it, the caller works out the same briefing itself.
"""

from __future__ import annotations

import _socket
import json
import os
from binascii import crc32

from okl.base.home import home
from okl.local.client.config import Config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_LINGER_SECONDS = 600
_SETTINGS = ("OKL_", "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_CONFIG")


def brief_here(
    config: Config,
    request: dict[str, Any],
    patience: float,
    may_start: bool = False,
    first: Sequence[str] = (),
) -> dict[str, Any]:
    """As `answering.answer`. `first` are revisions whose rulebook is to be preferred."""
    if hasattr(_socket, "AF_UNIX"):  # which Windows lacks
        link = _socket.socket(_socket.AF_UNIX)
        try:
            _connect(link, _address(config), patience, may_start)
            link.sendall(
                json.dumps([config.root or os.getcwd(), config.named, first, request]).encode() + b"\n"
            )
            return dict(json.loads(b"".join(iter(lambda: link.recv(1 << 16), b""))))
        except (OSError, ValueError):
            pass
        finally:
            link.close()
    from okl.local.briefer.answering import answer
    from okl.local.rulebook.finding import committed_rulebook

    return answer(config, committed_rulebook(config, first), request)


def _address(config: Config) -> str:
    """One for each checkout, installation of okl and choice of settings, in a folder that only its user enters."""
    settings = sorted(each for each in os.environ.items() if each[0].startswith(_SETTINGS))
    whose = ascii([config.root, __file__, os.stat(__file__).st_mtime_ns, settings])
    return os.path.join(home(), "briefers", f"{crc32(whose.encode()):08x}")


def _connect(link: _socket.socket, address: str, patience: float, may_start: bool) -> None:
    link.settimeout(patience)
    if link.connect_ex(address) == 0:
        return
    given = os.environ.get("OKL_LINGER_SECONDS", "").strip()
    if not may_start or not (linger := int(given) if given.isdecimal() else _LINGER_SECONDS):
        raise ConnectionError
    from okl.local.briefer.lingering import start

    link.settimeout(None)  # it is no slower to load than this process would be
    start(address, linger, link)
