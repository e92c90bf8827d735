"""Where a review gets its rules."""

from collections.abc import Sequence

import msgspec

from okl.base.errors import Unavailable
from okl.engine.review.values import ReviewRule
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.gate.changes import CheckoutChange
from okl.local.gate.committed import rulebook_for
from okl.local.rulebook.compiled import as_review_rules
from okl.local.rulebook.finding import NOT_MERGED, server_answers


def rules_for_review(client: Client) -> list[ReviewRule]:
    """The weightiest first. Raises as the client does."""
    return msgspec.convert(client.get("/review/rules", repo=client.config.repo), list[ReviewRule])


def committed_review_rules(config: Config, changes: Sequence[CheckoutChange]) -> list[ReviewRule] | None:
    """Those of the base, unless a server answers for this repository."""
    if (content := rulebook_for(config, changes[0])) is None or server_answers(config):
        return None
    if not content:
        raise Unavailable(NOT_MERGED)
    return as_review_rules(config.root, content)
