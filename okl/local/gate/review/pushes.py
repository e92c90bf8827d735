"""Review a push that the gate has let through. Nothing here can stop it."""

import sys
from collections.abc import Sequence

from msgspec.structs import replace

from okl.engine.gate.output import as_text
from okl.engine.gate.values import Report
from okl.engine.review.values import not_reviewed
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.gate.changes import CheckoutChange
from okl.local.gate.review.reviewing import review_changes
from okl.local.gate.review.rules import committed_review_rules, rules_for_review
from okl.local.reader.named import reader_named
from okl.providers.settings import model_settings

# git holds its connection open meanwhile, and a remote drops one that idles for long.
_SECONDS_FOR_A_QUESTION, _SECONDS_FOR_THE_SERVER = 120, 10


def review_push(config: Config, changes: Sequence[CheckoutChange], name: str, gate: Report) -> str:
    print(f"okl review: asking {name}. `okl review --hook off` stops this.", file=sys.stderr)
    try:
        reader = reader_named(name, model_settings())
        reader = replace(reader, timeout=min(reader.timeout, _SECONDS_FOR_A_QUESTION))
        if (rules := committed_review_rules(config, changes)) is None:
            rules = rules_for_review(Client(config, _SECONDS_FOR_THE_SERVER))
        report = review_changes(changes, rules, reader)
    except Exception as error:
        report = not_reviewed(str(error) or type(error).__name__)
    said = {(found.lesson_id, found.path) for found in (*gate.findings, *gate.waived)}
    news = tuple(found for found in report.findings if (found.lesson_id, found.path) not in said)
    return as_text(replace(report, findings=news))
