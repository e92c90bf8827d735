"""The question that tells rules from walkthrough, words and scopes them, and matches them to lessons."""

import re
from collections.abc import Sequence

from msgspec import Struct

from okl.base.errors import OklError
from okl.engine.exchange.titles import digest
from okl.engine.exchange.values import Incoming
from okl.engine.lessons.validation import checked_fields
from okl.engine.reader import grounding
from okl.engine.reader.questions import Question, answer_in, question_of

PASSAGES_PER_QUESTION = 80
_LONGEST_SHOWN, _MOST_RULES, _LONGEST_TITLE = 3000, 8, 300
_INSTRUCTIONS = """\
A maintainer is importing a repository's written rules into its rulebook, which is shown to coding agents, one \
line a rule. `passages` are the parts of the files in order, each with the headings and lead-ins that it stands \
`under`. `lessons` are the rulebook so far. Give an entry for every passage.

- `rules`: what the passage requires of, or forbids to, someone who changes this repository. Usually one; more if \
it asks for unrelated things. [] for description, background, setup, a tour, an example, a link, an optional \
tip, a permission, and for what an earlier passage has already said. A convention stated as a fact is a rule.
- `why_not`: if `rules` is [], why, in a few words. Otherwise "".

For each rule:
- `title`: one imperative line of at most 35 words, in the passage's language, that can be followed without seeing \
the file. Keep the author's sense and strength exactly: every condition, exception and number, and whatever the \
headings add. An item under "Never" is a prohibition, and one under "Ask first" needs asking. Put code in \
backticks, and use only names and addresses that the file holds.
- `reason`: why, if the file says so. Otherwise "".
- `paths`: gitignore-style patterns, such as `lsp/` or `*.py`, only if the file makes plain that the rule matters \
just to someone who changes those files. Each folder must be one that the file names. Usually [].
- `same_as`: the id of a lesson that already asks for all that the rule does, in any words. Otherwise "". A lesson \
on the same topic, or one that lacks part of the rule, is not the same.
- `contradicts`: the ids of lessons that cannot be followed together with the rule. Usually [].\
"""


class ReadRule(Struct):
    title: str
    reason: str = ""
    paths: list[str] = []
    same_as: str = ""
    contradicts: list[str] = []


class Reading(Struct):
    passage: str
    rules: list[ReadRule] = []
    why_not: str = ""


class ImportAnswer(Struct):
    passages: list[Reading]


def passage_id(passage: Incoming) -> str:
    return digest(passage.under, passage.words, passage.draft.body, passage.draft.paths)


def import_question(passages: Sequence[tuple[str, Incoming]], lessons: Sequence[str]) -> Question:
    """Each passage comes with its file's name. A lesson is a line that starts with its id."""
    shown = [
        {"id": f"P{number}", "file": file, "under": each.under, "text": _text(each)[:_LONGEST_SHOWN]}
        | ({"applies_to": each.draft.paths} if each.draft.paths else {})
        for number, (file, each) in enumerate(passages, 1)
    ]
    return question_of(_INSTRUCTIONS, {"passages": shown, "lessons": lessons}, ImportAnswer)


def readings_in(answer: str, passages: Sequence[tuple[str, Incoming]]) -> dict[str, Reading]:
    """By `passage_id`. A passage whose rules name what its file does not is left as if it were unread."""
    given = {reading.passage: reading for reading in answer_in(answer, ImportAnswer).passages}
    texts = {
        file: "\n".join(" ".join([*each.under, _text(each)]) for name, each in passages if name == file)
        for file in {file for file, _ in passages}
    }
    found = {}
    for number, (file, passage) in enumerate(passages, 1):
        if (reading := given.get(f"P{number}")) is None or len(reading.rules) > _MOST_RULES:
            continue
        rules = [held for rule in reading.rules if (held := _grounded(rule, texts[file]))]
        if len(rules) == len(reading.rules):
            found[passage_id(passage)] = Reading("", rules, grounding.one_line(reading.why_not)[:200])
    return found


def _text(passage: Incoming) -> str:
    body = passage.draft.body
    return body if passage.words in body else f"{passage.words}\n\n{body}".strip()


def _grounded(rule: ReadRule, text: str) -> ReadRule | None:
    names = grounding.names_in(text)
    title = grounding.one_line(rule.title).rstrip(".")
    if not title or len(title) > _LONGEST_TITLE or grounding.invented(title, text, names):
        return None
    reason = grounding.held(rule.reason, grounding.LONGEST_REASON, text, names)
    return ReadRule(title, reason, _named_paths(rule.paths, text), rule.same_as, rule.contradicts)


def _named_paths(patterns: list[str], text: str) -> list[str]:
    """All or none, since a part of them would hide the rule from where it applies."""
    for pattern in patterns:
        literals = [part.strip("/") for part in re.split(r"\*+", pattern) if part.strip("/")]
        is_plain = re.fullmatch(r"[\w./*@-]{1,200}", pattern) and literals
        if not is_plain or not all(part.lower() in text.lower() for part in literals):
            return []
    try:
        return list(checked_fields({"paths": patterns})["paths"])
    except OklError:
        return []
