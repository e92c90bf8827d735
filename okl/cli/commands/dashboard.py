import sys

from okl.cli.options import connect
from okl.cli.output import say


def command() -> None:
    """Print a one-time link that signs you in to the dashboard."""
    client = connect()
    link = client.post("/sign-in-links")
    say(client.config.url + link["path"])
    print(f"It works once, within {link['minutes']} minutes.", file=sys.stderr)
