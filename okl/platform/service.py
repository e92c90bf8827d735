"""One running okl: its settings, its database, its clock, and the way to wake a worker."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext

from okl.platform.settings import Settings
from okl.platform.store.engine import connect, database_url
from okl.platform.store.session import Db


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.engine = connect(database_url(settings))
        self.clock: Callable[[], float] = time.time
        self.wake: Callable[[Iterable[str]], None] = lambda lanes: None
        # False in a server that lasts for one command: what it would write to GitHub waits for a real one.
        self.may_post = True
        # On the monotonic clock: when the latest webhooks arrived.
        self.arrivals: deque[float] = deque(maxlen=2000)
        self._sqlite = self.engine.dialect.name == "sqlite"
        # SQLite has one writer and makes the others poll; threads queue here instead.
        self._writer = threading.RLock()

    def read(self) -> Db:
        """A session for `with`. Rows stay usable after it closes."""
        return Db(self.engine, self.settings, self.clock(), writing=False)

    @contextmanager
    def write(self) -> Iterator[Db]:
        """One transaction. Keep it short, never nest it, and leave models and the network outside."""
        turn = self._writer if self._sqlite else nullcontext()
        with turn, Db(self.engine, self.settings, self.clock(), writing=True) as db:
            if self._sqlite:
                db.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield db
            while db.before_commit:
                db.before_commit.pop(0)()
            db.commit()
        if db.lanes_to_wake:
            self.wake(db.lanes_to_wake)

    @contextmanager
    def free_to_write(self) -> Iterator[bool]:
        """Says whether this thread can write without waiting for another or for the network, and keeps it so."""
        is_free = self._sqlite and self._writer.acquire(blocking=False)
        try:
            yield is_free
        finally:
            if is_free:
                self._writer.release()

    def close(self) -> None:
        self.engine.dispose()
