from okl.cli.launch import sibling


def command() -> None:
    """Run Celery beat, which starts schedules and finds the jobs that Redis lost."""
    sibling("workers.celery").run_beat()
