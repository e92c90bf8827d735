"""`okl hook HOST [EVENT]`: answer one hook event, on time, and without ever breaking the host."""

import json
import os
import sys
import time

from okl.local.agents.deadline import hook_seconds, within
from okl.local.agents.edits import text_of
from okl.local.agents.events import Event
from okl.local.agents.hosts import HOSTS, SUBFOLDER, Host
from okl.local.agents.places import wired_root
from okl.local.agents.replies import HookReply, spoken
from okl.local.agents.turns import watch_turn
from okl.local.client.config import checkout_root

_SECONDS_TO_START_AND_END = 0.2
_LARGEST_EVENT = 32_000_000
_USAGE = f"""\
Usage: okl hook HOST [EVENT]

Reads one hook event, as JSON on standard input, and prints the reply. `okl init` sets this up.
HOST is one of: {", ".join(HOSTS)}. EVENT is needed where the payload does not name it."""


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in HOSTS:
        asked = "--help" in arguments or "-h" in arguments
        print(_USAGE, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 1  # hosts take 2 as a refusal
    deadline = time.monotonic() + hook_seconds() - _SECONDS_TO_START_AND_END
    name = "".join(each for each in arguments[1:2] if each != SUBFOLDER)
    try:
        event = within(deadline - time.monotonic(), lambda: _read_event(HOSTS[arguments[0]], name))
    except Exception as error:
        print(f"okl hook: expected one JSON event on standard input. {error}", file=sys.stderr)
        return 0
    if SUBFOLDER in arguments and not _is_below_its_hooks(event):
        return 0
    output, status = spoken(event, _reply_to(event, deadline))
    sys.stdout.buffer.write(output.encode(errors="replace"))
    sys.stdout.flush()
    # Work that overran its time must not hold up the exit.
    os._exit(status)


def _read_event(host: Host, name: str) -> Event:
    data = bytearray()
    while chunk := os.read(0, 1 << 20):
        data += chunk
        if len(data) > _LARGEST_EVENT:
            raise ValueError(f"It is larger than {_LARGEST_EVENT:,} bytes.")
    payload = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    if not isinstance(payload, dict):
        raise ValueError("It is not an object.")
    if (event := Event(host, payload, name)).hook is None:
        raise ValueError(f"okl has nothing to do on an event named {event.name[:60]!r}.")
    return event


def _reply_to(event: Event, deadline: float) -> HookReply:
    if event.borrowed and _has_own_hooks(event, wired_root(event.folder) or checkout_root(event.folder)):
        return HookReply()
    finish = watch_turn(event)
    from okl.local.agents.responder import Responder  # while git works

    responder = Responder(event)

    def respond() -> HookReply:
        try:
            return responder.respond()
        finally:
            finish()

    try:
        return within(deadline - time.monotonic(), respond)
    except Exception as error:
        return responder.failed(f"{type(error).__name__}: {error}")


def _has_own_hooks(event: Event, folder: str | None) -> bool:
    return f"hook {event.host.name}" in text_of(os.path.join(folder or event.folder, event.host.hooks_file))


def _is_below_its_hooks(event: Event) -> bool:
    """Whether the host was started inside a checkout that is wired for it, but where it finds no hooks."""
    return _has_own_hooks(event, wired_root(event.folder)) and not _has_own_hooks(event, event.folder)
