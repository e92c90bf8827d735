"""okl learn"""

import os
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from okl.base.errors import Invalid
from okl.cli.commands import init
from okl.cli.options import ReaderName, RepoOption


def command(
    *,
    file: Annotated[
        Path | None, Parameter(name="--from", help="Learn from a file of recorded GitHub events instead.")
    ] = None,
    conversations: Annotated[
        bool, Parameter(help="Learn from how you corrected coding agents in this checkout, not from reviews.")
    ] = False,
    reader: Annotated[
        ReaderName | None,
        Parameter(name="--with", help="The reader: the agent or model that reads the reviews."),
    ] = None,
    yes: Annotated[
        bool, Parameter(help="Ask nothing. Use a reader only if one is named, or was chosen before.")
    ] = False,
    export: Annotated[
        bool | None,
        Parameter(
            negative="--no-export",
            help="Write the rulebook under .okl/, or do not. By default, okl updates one that is there, or asks.",
        ),
    ] = None,
    repo: RepoOption = None,
    url: Annotated[
        str | None, Parameter(help="GitHub's address. By default, that of the git remote.")
    ] = None,
) -> int:
    """Learn a rulebook from this repository's reviews.

    Your coding agent reads them, once you agree. It needs no server and posts nothing to GitHub.
    Later runs read only what is new.
    """
    if conversations and (file or url):
        raise Invalid(
            "--conversations reads this machine's transcripts, so it takes neither --from nor --url."
        )
    if conversations:
        from okl.cli.learning.conversations import learn_from_conversations

        return learn_from_conversations(reader, yes, repo)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `okl serve` does
    from okl.cli.learning.run import Options, learn

    return learn(Options(file, reader, yes, repo, url, export), init.command)
