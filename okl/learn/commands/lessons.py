"""What the commands about lessons do, and what they answer."""

import re

from sqlalchemy import select

from okl.base.errors import Invalid, NotFound
from okl.base.text.languages import LANGUAGES
from okl.engine.threads.wording import word_text
from okl.learn.commands.call import OFFERS, CommandCall, command
from okl.learn.threads.placement import place
from okl.records.lessons.curation import LessonEdit, edit
from okl.records.lessons.refusals import require_not_merged
from okl.records.lessons.signals import set_signal
from okl.records.lessons.tables import Lesson, Source
from okl.remote.github.notes import as_text

_MOST_LISTED = 20


@command("remember [text]", "Keep this thread, or the text, as a lesson")
def remember(call: CommandCall) -> str:
    """Learning has already read the command. What is left is its author's word for the lesson."""
    if call.source.wording is None:
        raise Invalid("Say what to remember, as in `/okl remember Close files with a context manager`.")
    texts = [each["text"] for each in call.comment.commands or () if each["name"] == "remember"]
    if call.command.text not in ("", texts[-1]):
        raise Invalid(
            "A comment makes one lesson, so only its last `remember` was taken. Post the other by itself."
        )
    _signal(call, call.source, "approve" if call.by_maintainer else "endorse")
    _keep(call)
    return (
        "Noted " + _told(call.db.get_one(Lesson, call.source.lesson_id))
        if call.source.lesson_id
        else "Noted."
    )


@command("forget [id] [reason]", "Disable a lesson; without write access, object to it")
def forget(call: CommandCall) -> str:
    about = call.source if call.in_thread else call.lesson()
    _signal(call, about, "disable" if call.by_maintainer else "objection", call.command.text)
    if call.in_thread and call.source.lesson_id is None:
        return "No lesson was noted from this thread."
    lesson = call.lesson()
    if call.by_maintainer:
        return f"{lesson.label} is {lesson.state}. `/okl approve {lesson.label}` brings it back."
    return f"Your objection to {lesson.label} is counted. Disabling it at once takes write access."


@command("approve [id]", "Make a lesson active, once its pull request has merged")
def approve(call: CommandCall) -> str:
    return _back(call, "approve" if call.by_maintainer else "endorse")


@command("endorse [id]", "Stand behind a point that someone without write access made")
def endorse(call: CommandCall) -> str:
    if call.command.lesson or call.in_thread:
        return _back(call, "endorse")
    failures = select(Source).where(
        Source.repo_id == call.repo.id, Source.pr == call.pull.number, Source.kind == "ci"
    )
    if not (sources := call.db.scalars(failures).all()):
        return _back(call, "endorse")
    for source in sources:
        _endorse(call, source, "endorse")
    return "The CI failures of this pull request so far are endorsed."


@command("edit [id] text", "Reword a lesson")
def reword(call: CommandCall) -> str:
    call.require_maintainer()
    if not call.command.text:
        raise Invalid("Give the new wording, as in `/okl edit L-42 Close files with a context manager`.")
    lesson, draft = _lesson_to_change(call), word_text(call.command.text)
    edit(
        call.db,
        lesson,
        LessonEdit(title=draft.title, body=draft.body),
        call.actor,
        f"Edited on #{call.pull.number}.",
    )
    return "Reworded " + _told(lesson)


@command("scope [id] paths, a language, or all", "Say where a lesson applies")
def scope(call: CommandCall) -> str:
    call.require_maintainer()
    if not (words := re.findall(r"[^\s,`]+", call.command.text)):
        raise Invalid("Say where it applies, as in `/okl scope L-42 src/api/ python`, or `all`.")
    languages = [word.lower() for word in words if word.lower() in LANGUAGES]
    if len(languages) > 1:
        raise Invalid("A lesson has one language. For several, use patterns such as `*.c *.lua`.")
    paths = [word for word in words if word.lower() not in ("all", *languages)]
    lesson, changes = _lesson_to_change(call), LessonEdit(paths=paths, language=next(iter(languages), None))
    edit(call.db, lesson, changes, call.actor, f"Scoped on #{call.pull.number}.")
    where = ", ".join(f"`{path}`" for path in lesson.paths) or "the whole repository"
    return f"{lesson.label} now applies to {f'{lesson.language} in ' if lesson.language else ''}{where}."


@command("why [id]", "Explain a lesson's state")
def why(call: CommandCall) -> str:
    return _told(call.lesson())


@command("list", "List the lessons from this pull request")
def list_here(call: CommandCall) -> str:
    lessons = call.lessons_here()
    lines = [
        f"- {lesson.label} ({lesson.state}): {as_text(lesson.title)}" for lesson in lessons[:_MOST_LISTED]
    ]
    more = [f"- and {len(lessons) - _MOST_LISTED} more"] if len(lessons) > _MOST_LISTED else []
    return "\n".join(lines + more) or "No lesson has been noted from this pull request."


@command("help", "Show this list")
def show_help(call: CommandCall) -> str:
    rows = [f"| `/okl {offer.usage}` | {offer.summary} |" for offer in OFFERS.values()]
    return "\n".join(["| Command | What it does |", "|---|---|", *rows])


def _back(call: CommandCall, kind: str) -> str:
    if call.in_thread:
        _signal(call, call.source, kind)
        if call.source.wording is None:
            raise NotFound("This thread has no words to make a lesson of. `/okl remember` takes a text.")
        _keep(call)
        return _told(call.lesson())
    lesson = call.lesson()
    if lesson.lead_source_id and not lesson.trusted:
        _endorse(call, call.db.get_one(Source, lesson.lead_source_id), "accept")
    _signal(call, lesson, kind)
    return _told(lesson)


def _keep(call: CommandCall) -> None:
    """Make a lesson of this thread, if the chooser or a person had passed it over."""
    if call.source.lesson_id is None or call.db.get_one(Lesson, call.source.lesson_id).void:
        _endorse(call, call.source, "accept")
        place(call.db, call.source)


def _lesson_to_change(call: CommandCall) -> Lesson:
    require_not_merged(call.db, lesson := call.lesson())
    if call.command.lesson is None and lesson.released and call.pull.state != "merged":
        raise Invalid(
            f"{lesson.label} is already in use beyond this pull request. "
            f"To change it now, name it: `/okl {call.command.name} {lesson.label} ...`."
        )
    return lesson


def _signal(call: CommandCall, about: Lesson | Source, kind: str, note: str = "") -> None:
    if isinstance(about, Lesson):
        require_not_merged(call.db, about)
    set_signal(call.db, about, call.key, kind, call.actor, at=call.comment.revised_at, note=note)


def _endorse(call: CommandCall, source: Source, kind: str) -> None:
    set_signal(call.db, source, f"{call.key}:{source.id}", kind, call.actor, at=call.comment.revised_at)


def _told(lesson: Lesson) -> str:
    return f"{lesson.label}: {as_text(lesson.title)}\n\nIt is {lesson.state}. {as_text(lesson.reason)}"
