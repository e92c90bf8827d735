"""Read from the store the code that a lesson's reviewers objected to."""

import re

from msgspec.structs import replace
from sqlalchemy import select

from okl.base.scope import covers
from okl.engine.detectors.examples import catches
from okl.engine.detectors.values import Objection
from okl.engine.gate.values import Detector
from okl.engine.threads.suggestions import anchored
from okl.learn.threads.further import FURTHER, thread_of
from okl.platform.store.session import Db
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.tables import Lesson, Source
from okl.records.reviews.conversation import Conversation, read_conversations
from okl.records.reviews.tables import Pull

# GitHub shows this many lines above a comment, and reviewers often mean one of them.
_LINES_SHOWN = 4
_IS_FURTHER_POINT = (Source.kind == FURTHER) & Source.key.startswith("review_comment:", autoescape=True)


def objections_to(db: Db, lesson: Lesson) -> list[Objection]:
    """Only trusted threads of merged pull requests count, and an example that a person wrote."""
    sources = db.scalars(
        select(Source)
        .join(Pull, ON_ITS_PULL)
        .where(Source.lesson_id == lesson.id, Source.trusted)
        .where((Source.kind == "review_comment") | _IS_FURTHER_POINT)
        .where(Pull.state == "merged", ~Pull.reverted, ~Source.withdrawn)
        .order_by(Source.created_at.desc(), Source.key)
    )
    threads = {source: thread_of(source.repo_id, source.kind, source.key) for source in sources}
    conversations = read_conversations(db, filter(None, threads.values()))
    raised = [
        replace(objection, language=lesson.language)
        for source, key in threads.items()
        if key in conversations
        and (objection := _raised_in(source, conversations[key]))
        and covers(tuple(lesson.paths), lesson.language, objection.path)
    ]
    example = lesson.draft.example
    if example and (lesson.recorded_by is not None or {"title", "body", "example"} & set(lesson.edited)):
        words = f"{lesson.title}.\n\n{lesson.body}"
        return [
            Objection(
                path=example.path,
                before=example.before,
                after=example.after,
                words=words,
                opening=example.before,
            ),
            *raised,
        ]
    return raised


def misses_its_examples(detector: Detector, objections: list[Objection]) -> bool:
    """A pattern with a typo flags no accepted code either, so a backtest alone would pass it."""
    shown = [each for each in objections if each.before] if detector.kind in ("ast", "regex") else []
    return bool(shown) and not any(catches(detector, each) for each in shown)


def _raised_in(source: Source, conversation: Conversation) -> Objection | None:
    example = draft.example if (draft := source.draft) else None
    if not ((root := conversation.root) and root.diff_hunk):
        return None
    lines = root.diff_hunk.rstrip("\n").split("\n")
    if lines[-1].startswith("-"):
        return None  # The remark is about code that the change removes.
    # A lesson's title may be okl's own account of a suggestion, which is no evidence of what was meant.
    remembered = conversation.remembered()
    words = remembered[1] if remembered and remembered[1] else root.body
    from_the_top = re.match(r"@@ \S+ \+1\b", lines[0])
    return Objection(
        path=root.path,
        before=example.before if example else anchored(root.diff_hunk, root.anchored_lines),
        after=example.after if example and example.after is not None else source.fixed_code,
        words=words,
        added="\n".join(line[1:] for line in lines if line.startswith("+")),
        pr=source.pr,
        shown=anchored(root.diff_hunk, root.anchored_lines + _LINES_SHOWN - 1),
        opening="\n".join(line[1:] for line in lines[1:] if line[:1] != "-") if from_the_top else "",
        url=source.url,
        at=source.created_at,
    )
