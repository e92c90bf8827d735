"""Results of other CI systems: what a check or a status says of itself."""

import io
from collections.abc import Iterable

from msgspec.structs import replace

from okl.base.text.sanitise import clean_prose
from okl.engine.ci.curation import names_a_cause
from okl.engine.ci.explain import Explanation, explain
from okl.learn.ci.payloads import Annotation, CheckRun, Output

_LONGEST_REPORT = 200_000


def is_actions(check: CheckRun) -> bool:
    return check.app is not None and check.app.slug == "github-actions"


def explain_report(check: CheckRun, annotations: Iterable[Annotation] = ()) -> Explanation:
    output = check.output or Output()
    failures = [
        f"{note.path}:{note.start_line}:1: error: {note.message}"
        for note in annotations
        if note.annotation_level == "failure"
    ]
    return explain_words(output.title, output.summary, output.text, *failures)


def explain_words(*parts: str | None) -> Explanation:
    text = "\n".join(clean_prose(part[:_LONGEST_REPORT]) for part in parts if part)
    log = explain(io.BytesIO(text.encode()))
    return log if names_a_cause(log) else replace(log, fingerprint="", causes=[])
