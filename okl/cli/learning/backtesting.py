"""Backtest the repository's detectors on this checkout's history, which the server cannot see."""

from collections import Counter

import msgspec
from msgspec.structs import replace

from okl.base.errors import Forbidden, Invalid, NotFound
from okl.cli.output import say
from okl.engine.detectors.history import CheckoutTrials
from okl.local.checkup.checkout import commit_to_check, is_checkout_of
from okl.local.client.http import Client
from okl.local.detectors.history import History
from okl.local.versions import Commit

# What a new pattern flags goes back to the reader, which could rewrite it for ever.
_MOST_TRIES_OF_A_LESSON = 4


class Backtests:
    def __init__(self, client: Client, repo: str) -> None:
        self._client, self._repo, self._tip = client, repo, commit_to_check(client.config)
        self._history: History | None = None
        self._tries = Counter[str]()

    def run(self) -> bool:
        """Whether any was due. Without them, the server's backtests on review hunks stand."""
        try:
            return self._tip is not None and self._run(self._tip)
        except (Forbidden, NotFound):  # it takes a maintainer, and a server that is not older
            self._tip = None
        except Invalid as error:
            self._tip = None
            say(f"Detectors were not tried on this checkout's history. {error}", "yellow")
        return False

    def _run(self, tip: Commit) -> bool:
        wanted = msgspec.convert(self._client.get("/detectors/trials", repo=self._repo), CheckoutTrials)
        made = tip.time()
        due = [
            each
            for each in wanted.trials
            if each.commit != tip.revision
            and each.until <= made  # or this checkout is behind the last one
            and self._tries[each.trial.detector.lesson_id] < _MOST_TRIES_OF_A_LESSON
        ]
        if not (due and is_checkout_of(self._client.config, tip, self._repo, list(wanted.merges))):
            return False
        self._tries.update(each.trial.detector.lesson_id for each in due)
        self._history = self._history or History(tip.root, tip.revision)
        counts = msgspec.to_builtins(self._history.backtest(replace(wanted, trials=due)))
        self._client.post("/detectors/trials", {"repo": self._repo, "found": counts})
        return True
