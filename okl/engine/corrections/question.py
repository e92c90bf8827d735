"""The question that finds corrections in a batch of prompts, and the checks on its answer."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from okl.engine.corrections.prompts import Prompt
from okl.engine.lessons.values import Draft
from okl.engine.reader import grounding
from okl.engine.reader.questions import Question, answer_in, question_of
from okl.engine.reader.reading import SAME_RULES, SCOPE_RULES, TITLE_RULES

_INSTRUCTIONS = f"""\
You are building a repository's rulebook, so that nobody has to tell a coding agent the same thing twice. \
`lessons` are the rules known so far. `prompts` are what a developer typed to their agent. `agent_said` is \
the end of the agent's message before it, and `files` are those that the agent had just worked on. Only \
`person` can teach.

List the prompts that correct the agent with something reusable: a convention of this project, an API or \
idiom to prefer, a pitfall, a way to test or document, which would hold for a teammate's next task too. Most \
prompts are not: leave out new tasks, questions, answers, bug reports, pasted output, changes of mind, what \
holds only for this change, and personal wishes about how the agent talks or works. In doubt, leave it out.

For each correction (a prompt may hold several):
- `quote`: up to 12 words, copied exactly from this prompt's `person`, that make the point.
- `title`: the point, as {TITLE_RULES} Name no person or customer.
- `reason`: one sentence, if the person gives a reason. Otherwise "".
- `scope`: {SCOPE_RULES}. It must match one of this prompt's `files`. "" means everywhere.
- `same_as`: the lesson ("L7") or earlier prompt ("P3") that makes the same point, or "". {SAME_RULES} \
A lesson that says the opposite is not the same.\
"""


class KnownLesson(Struct, frozen=True):
    id: str
    title: str


class PromptPoint(Struct):
    prompt: str
    quote: str
    title: str
    reason: str = ""
    scope: str = ""
    same_as: str = ""


class CorrectionsAnswer(Struct):
    corrections: list[PromptPoint]


class Correction(Struct, frozen=True, kw_only=True):
    """`repeats` is a lesson's id. Corrections that make one new point have one `draft`."""

    key: str
    quote: str
    draft: Draft
    repeats: str | None = None
    was_briefed: bool = False


def corrections_question(lessons: Sequence[KnownLesson], prompts: Sequence[Prompt]) -> Question:
    shown = [
        {"id": f"P{number}", "agent_said": each.agent_said, "files": each.files, "person": each.text}
        for number, each in enumerate(prompts, 1)
    ]
    listed = [f"L{number}: {lesson.title}" for number, lesson in enumerate(lessons, 1)]
    return question_of(_INSTRUCTIONS, {"lessons": listed, "prompts": shown}, CorrectionsAnswer)


def corrections_in(text: str, lessons: Sequence[KnownLesson], prompts: Sequence[Prompt]) -> list[Correction]:
    """A lesson with no id is a point that still waits for the person. What fails a check is left out."""
    by_name = {f"P{number}": prompt for number, prompt in enumerate(prompts, 1)}
    known = {f"L{number}": lesson for number, lesson in enumerate(lessons, 1)}
    found: dict[tuple[str, str], Correction] = {}
    for point in answer_in(text, CorrectionsAnswer).corrections:
        prompt, same = by_name.get(point.prompt), known.get(point.same_as.strip())
        if prompt is None or not grounding.is_quoted(point.quote, prompt.text):
            continue
        if draft := Draft(title=same.title) if same else _draft(point, prompt):
            repeats = same.id if same and same.id else None
            known.setdefault(point.prompt, KnownLesson(repeats or "", draft.title))
            found[prompt.key, draft.title] = Correction(
                key=prompt.key,
                quote=grounding.one_line(point.quote)[: grounding.LONGEST_TITLE],
                draft=draft,
                repeats=repeats,
                was_briefed=repeats in prompt.briefed,
            )
    return list(found.values())


def _draft(point: PromptPoint, prompt: Prompt) -> Draft | None:
    """Words that name what the prompt and its context do not hold give way to the person's own."""
    names = grounding.names_in("\n".join([prompt.text, prompt.agent_said, *prompt.files]))
    held = partial(grounding.held, trusted=prompt.text, names=names)
    title = held(point.title, grounding.LONGEST_TITLE) or held(point.quote, grounding.LONGEST_TITLE)
    if not (title := title.rstrip(".")):
        return None
    paths, language = grounding.supported_scope([point.scope], list(prompt.files))
    return Draft(
        title=title, body=held(point.reason, grounding.LONGEST_REASON), paths=paths, language=language
    )
