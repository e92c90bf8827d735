import socket

from okl.errors import Unavailable


def command() -> None:
    """Exit 0 if a worker on this machine is alive. For container health checks."""
    import time

    from okl.startup import opened_store
    from okl.store.session import Db
    from okl.work.overview import workers

    with opened_store() as (engine, settings), Db(engine, settings, time.time(), writing=False) as db:
        if not any(each.alive and each.name.startswith(f"{socket.gethostname()}:") for each in workers(db)):
            raise Unavailable("No worker on this machine has reported in the last half minute.")
