from okl.cli.output import say


def command() -> None:
    """Create the secrets and bring the database up to date, as every start does."""
    from okl.wiring.startup import start_service

    start_service().close()
    say("The database is up to date.")
