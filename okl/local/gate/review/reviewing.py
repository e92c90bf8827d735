"""Review changes in a checkout."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import asdict, replace

from okl.engine.gate.values import joined
from okl.engine.reader.questions import answer_in, question_of
from okl.engine.review.question import ReviewAnswer
from okl.engine.review.reviewing import in_scope, review
from okl.engine.review.values import Review, ReviewRule
from okl.local.gate.changes import CheckoutChange
from okl.local.gate.trusted import settings_for
from okl.providers.sending import send
from okl.providers.settings import ModelSettings


def review_changes(
    changes: Sequence[CheckoutChange], rules: Sequence[ReviewRule], reader: ModelSettings
) -> Review:
    return Review(**asdict(joined([_review(change, rules, reader) for change in changes])))


def _review(change: CheckoutChange, rules: Sequence[ReviewRule], reader: ModelSettings) -> Review:
    files = in_scope(settings_for(change).watched(change.files), rules)
    # A diff from elsewhere could name any file on this machine, so nothing is read for it.
    contents = {} if change.given else change.contents([file for file in files if file.mode != "120000"])
    report = review(files, contents, rules, partial(_ask, reader))
    return replace(report, findings=tuple(replace(found, ref=change.ref) for found in report.findings))


def _ask(reader: ModelSettings, instructions: str, data: object) -> ReviewAnswer:
    return answer_in(send(reader, question_of(instructions, data, ReviewAnswer)).text, ReviewAnswer)
