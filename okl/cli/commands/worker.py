from okl.cli.launch import sibling


def command() -> None:
    """Run a Celery worker. Needs OKL_DATABASE_URL and OKL_REDIS_URL."""
    sibling("workers.celery").run_worker()
