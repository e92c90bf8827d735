"""Show and search the rules of a committed rulebook."""

from typing import Any

from msgspec.structs import asdict

from okl.base.text.words import words
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.engine.rulebook.values import Rulebook, WrittenRule


def descriptions(book: Rulebook) -> dict[str, str]:
    """By each of a rule's names, in upper case."""
    return {
        name.upper(): "\n\n".join(filter(None, _parts(key, rule)))
        for key, rule in reversed(book.live.items())
        for name in (*rule.formerly, key)
    }


def _found_by(book: Rulebook, query: str) -> list[str]:
    """The names of the rules that share words with the query, the most first."""
    asked = set(words(query))

    def shared(key: str) -> tuple[int, int]:
        rule = book.rules[key]
        return len(asked & set(words(f"{rule.title} {rule.reason}"))), len(asked & set(words(rule.title)))

    return sorted((key for key in book.live if shared(key)[0]), key=shared, reverse=True)


def rows_of(book: Rulebook, query: str | None = None) -> list[dict[str, Any]]:
    """Under the API's names for the fields. With no query, all rules, the last first."""
    keys = reversed(book.rules) if query is None else _found_by(book, query)
    return [asdict(book.rules[key]) | {"id": key} for key in keys]


def as_code(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())


def _parts(key: str, rule: WrittenRule) -> list[str]:
    raised = f" Merged pull requests that raised it: {rule.seen}." if rule.seen else ""
    parts = [f"## {rule.title}", f"{key} is {rule.state}, in {RULEBOOK_FILE}.{raised}", rule.reason]
    if scope := ", ".join(filter(None, [*rule.paths, rule.language])):
        parts.append(f"Applies to: {scope}")
    if example := rule.example:
        parts.append(f"Wrong{example.path and f', in {example.path}'}:\n\n{as_code(example.before)}")
        parts += [f"Right:\n\n{as_code(example.after)}"] if example.after else []
    return [*parts, f"Sources: {' '.join(rule.sources)}" * bool(rule.sources)]
