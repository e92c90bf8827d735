"""Work out a briefing in this process, with the server's own ranker."""

import os
from typing import Any

from okl.local.client.config import Config
from okl.local.rulebook.compiled import lessons_at_hand
from okl.local.rulebook.finding import NOT_MERGED


def answer(config: Config, rulebook: bytes | None, request: dict[str, Any]) -> dict[str, Any]:
    """The API's reply, and in `confirmed_at` the time of the snapshot, if one was used. Empty with no lessons."""
    # Starting a thread for each core takes NumPy longer than the ranking does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    lessons, confirmed_at = lessons_at_hand(config, rulebook)
    if lessons is None:
        return {}
    from okl.engine.briefing.offline import brief_offline

    reply = brief_offline(lessons, request)
    notices = [NOT_MERGED] * (rulebook == b"" and confirmed_at is None) + reply["notices"]
    return reply | {"notices": notices, "confirmed_at": confirmed_at}
