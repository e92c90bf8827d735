"""Say what is wrong with a form's field in the form's words, and not in the validator's."""

from typing import Any

from msgspec import inspect

# Inputs whose label is not simply their name.
_LABELS = {
    "pr": "Pull request",
    "app_id": "App ID",
    "repo": "Repository",
    "repos": "Repositories",
    "other": "Lesson",
    "by": "Replaced by",
    "keys": "Selection",
    "q": "Search",
}


def complaint(name: str, kind: Any, is_missing: bool) -> str:
    label = _LABELS.get(name, name.replace("_", " ").capitalize())
    return f"“{label}” is needed." if is_missing else f"“{label}” {_wanted(inspect.type_info(kind))}."


def _wanted(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType(types=[first, *_]) | inspect.Metadata(type=first):
            return _wanted(first)
        case inspect.IntType(ge=int(least), le=int(most)):
            return f"must be a whole number from {least:,} to {most:,}"
        case inspect.IntType(ge=int(least), lt=int(limit)):
            return f"must be a whole number from {least:,} to {limit - 1:,}"
        case inspect.IntType(ge=least):
            return f"must be a whole number{'' if least is None else f' from {least:,} up'}"
        case inspect.ListType(max_length=int(most)):
            return f"takes at most {most:,} at once"
        case inspect.LiteralType(values=values):
            return f"must be one of: {', '.join(map(str, values))}"
        case inspect.DateTimeType():
            return "must be a date, such as 2025-01-31"
        case inspect.StrType(max_length=int(most)):
            return f"must be plain text of at most {most:,} characters"
        case _:
            return "cannot be used as it is"
