"""What okl says about a lesson in its thread."""

import re

from okl.records.lessons.tables import Lesson, Source

NO_LESSON = "This thread no longer makes a lesson. `/okl remember` keeps it all the same."
_MOST_LINKS = 3
# On GitHub a very long run of backticks opens no span, and a bare address swallows the backtick after it.
_MARKUP = re.compile(
    r"(?P<code>(?<!`)(`{1,20})(?!`).{1,500}?(?<!`)\2(?!`))|[\\`*_\[\]<>~|$&]|:(?=//)|(?<=www)\.",
    re.IGNORECASE,
)


def note_for(source: Source, lesson: Lesson, earlier: list[Source], is_merged: bool) -> str:
    """`earlier` are the lesson's sources on other pull requests before this one."""
    if not source.trusted:
        return _waiting(source, lesson)
    # Words that are still held on another pull request stay there.
    is_held_elsewhere = not lesson.released and lesson.lead_source_id != source.id
    title = source.draft.title if is_held_elsewhere and source.draft else lesson.title
    opening = f"This was raised before, in {_links(earlier)}. It is" if earlier else "Noted as"
    return f"{opening} **{lesson.label}**: {as_text(title)}\n\n{_standing(lesson, is_merged)}"


def as_text(line: str) -> str:
    """Code spans stay. Any other markup is shown as it was typed."""
    return _MARKUP.sub(lambda found: found["code"] or f"\\{found[0]}", " ".join(line.split()))


def _waiting(source: Source, lesson: Lesson) -> str:
    """It does not repeat the words, for which nobody has vouched."""
    return (
        f"This may be a lesson (**{lesson.label}**). It is waiting, because {source.author} is not a trusted "
        "reviewer here. A maintainer can endorse it with 👍, "
        f"or trust all their reviews with `okl trust {source.author}`."
    )


def _standing(lesson: Lesson, is_merged: bool) -> str:
    reason, label = as_text(lesson.reason), lesson.label
    choices = f"`/okl approve {label}`; drop it with `/okl forget {label}`."
    if lesson.state == "quarantined":
        return f"{reason} Keep it with 👍 or {choices}"
    if lesson.state == "candidate":
        held = "" if is_merged else " This thread is held until the merge."
        return f"It is a candidate.{held} Keep it with 👍 or {choices}"
    if lesson.state == "active":
        return f"It is active. {reason} Drop it with `/okl forget {label}`."
    if lesson.state == "disabled":
        return f"It is disabled. {reason} `/okl approve {label}` brings it back."
    return f"It is {lesson.state}. {reason}"


def _links(sources: list[Source]) -> str:
    latest = list({source.pr: source for source in sources}.values())
    links = [
        f"[#{source.pr}]({source.url})" if source.url else f"#{source.pr}" for source in latest[-_MOST_LINKS:]
    ]
    return ", ".join(links) + (f" and {len(latest) - _MOST_LINKS} more" if len(latest) > _MOST_LINKS else "")
