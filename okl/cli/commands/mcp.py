import os
from typing import Annotated

from cyclopts import Parameter
from cyclopts.types import ExistingDirectory


def command(
    *,
    folder: Annotated[ExistingDirectory | None, Parameter(help="The checkout. By default, this one.")] = None,
) -> None:
    """Serve okl's tools to a coding agent, over standard input and output. `okl init` sets this up."""
    from okl.local.agents.tools import build_server

    build_server(os.fspath(folder or ".")).run()
