import os
import sys

from okl.cli.launch import sibling
from okl.local.client.config import DEFAULT_PORT


def command(*, port: int = DEFAULT_PORT, host: str = "127.0.0.1") -> None:
    """Start a server, which follows new reviews and has the dashboard.

    It also serves the webhook and the API. Without Redis, it runs the background jobs itself.

    Parameters
    ----------
    port
        The port to listen on.
    host
        The address to listen on. Use 0.0.0.0 only behind a proxy that adds TLS.
    """
    if host not in ("127.0.0.1", "localhost", "::1"):
        print(f"okl has no TLS. Put a proxy before {host}, or tokens travel in the clear.", file=sys.stderr)
    # The ranker's matrices are small. On busy cores, NumPy's threads make them take several times as long.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sibling("app.server").serve(host, port)
