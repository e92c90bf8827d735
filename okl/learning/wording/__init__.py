"""Turn a review thread into a lesson that makes sense without it, using only what was said."""

from collections.abc import Sequence

from okl.learning.suggestions import anchored, split_fences, suggestions
from okl.learning.thread import Thread
from okl.lessons.values import Draft, Example
from okl.text.languages import language_of


def word(thread: Thread) -> Draft | None:
    body = thread.remarks[0].body if thread.remarks else ""
    return word_text(body, thread) if body.strip() else None


def word_text(text: str, thread: Thread | None = None) -> Draft:
    prose = " ".join(part for part in split_fences(text) if isinstance(part, str))
    example = None
    if thread and thread.diff_hunk:
        after = next(iter(suggestions(text)), None)
        example = Example(thread.path, anchored(thread.diff_hunk, thread.anchored_lines), after)
    title = " ".join((prose or text).split())[:100]
    return Draft(title=title, body=prose, example=example, language=thread and language_of(thread.path))


def stands_alone(draft: Draft) -> bool:
    return len(draft.title) > 10


def widen(drafts: Sequence[Draft]) -> tuple[tuple[str, ...], str | None]:
    languages = {draft.language for draft in drafts}
    return (), languages.pop() if len(languages) == 1 else None
