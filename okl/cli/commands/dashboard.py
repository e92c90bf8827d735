import sys

from okl.cli.options import connect
from okl.cli.output import say


def command() -> None:
    """Print a one-time link that signs a browser in to the dashboard, with your token's rights."""
    client = connect()
    link = client.post("/sign-in-links")
    say(client.config.url + link["path"])
    print(f"It works once, within {link['minutes']} minutes.", file=sys.stderr)
