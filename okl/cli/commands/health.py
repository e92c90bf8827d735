import socket

from okl.base.errors import Unavailable


def command() -> None:
    """Exit 0 if a worker on this machine is alive. For container health checks."""
    import time

    from okl.platform.jobs.overview import workers
    from okl.platform.store.session import Db
    from okl.wiring.startup import opened_store

    with opened_store() as (engine, settings), Db(engine, settings, time.time(), writing=False) as db:
        if not any(each.alive and each.name.startswith(f"{socket.gethostname()}:") for each in workers(db)):
            raise Unavailable("No worker on this machine has reported in the last half minute.")
