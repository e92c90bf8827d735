"""Where a review gets its rules."""

import msgspec

from okl.engine.review.values import ReviewRule
from okl.local.client.http import Client


def rules_for_review(client: Client) -> list[ReviewRule]:
    """The weightiest first. Raises as the client does."""
    return msgspec.convert(client.get("/review/rules", repo=client.config.repo), list[ReviewRule])
