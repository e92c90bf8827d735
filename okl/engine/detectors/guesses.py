"""Guess, from one objection, which code the reviewer never wants to see again."""

import re
from collections.abc import Iterator

from msgspec import Struct

from okl.engine.detectors import shapes
from okl.engine.detectors.calls import NAME, CodeCall, calls, defines, last_part
from okl.engine.detectors.phrases import Swap, named_code, swaps
from okl.engine.detectors.values import Objection, Origin
from okl.engine.gate.values import Detector
from okl.engine.threads.suggestions import edits, tokens

_MENTION = re.compile(rf"(?P<method>[.:]?)(?P<name>{NAME})(?P<arguments>\(.*\))?")
_ANY_ARGUMENTS = (None, "()", "(...)", "(..)", "(…)")
_SHORTEST_NAME = 3
_LONGEST_SWAP = 4  # tokens
_CRISP_LINES = 3
_TYPES = frozenset({"long", "short", "unsigned", "float", "double", "any"})
_KEYWORDS = frozenset({"goto", "register", "volatile", "var", "debugger", "global", "unsafe", "assert"})


class Guess(Struct, frozen=True):
    """`shapes` are ways to write one guess, best first. A weak guess counts only if it recurs."""

    shapes: list[Detector]
    origin: Origin
    strong: bool


def guesses(objection: Objection, language: str) -> Iterator[Guess]:
    said = swaps(objection.words)
    for swap in said:
        # Renaming one's own function, or using a variable from a few lines up, concerns only this change.
        sides = [side.removesuffix("()") for side in (swap.old, swap.new) if side]
        if swap.old and not any(defines(objection.added, side) for side in sides):
            yield from _from_words(swap.old, swap.new or "", objection, language)
    if objection.after is not None:
        yield from _from_replaced_tokens(objection, objection.after, language)
    if language in shapes.PROSE:
        return  # A call in a manual is being described, not made.
    if objection.after is not None:
        yield from _from_replaced_call(objection, objection.after, language)
        yield from _from_changed_arguments(objection, objection.after, language)
    elif not any(swap.old for swap in said):
        yield from _from_remedy(said, objection, language)


def _from_words(old: str, new: str, objection: Objection, language: str) -> Iterator[Guess]:
    mention = _MENTION.fullmatch(old)
    if not mention:
        yield Guess(shapes.spelling(_without_placeholder(old), language), "words", _is_distinctive(old))
        return
    name = mention["name"]
    called = [call for call in calls(objection.before) if _is_named(call, name)]
    for call in called:
        if mention["method"]:
            call = CodeCall(name, call.arguments, chained=True)
        about_arguments = any(other.name in (name, call.name) for other in calls(new))
        if about_arguments or mention["arguments"] not in _ANY_ARGUMENTS:
            as_said = CodeCall(
                call.name, next((c.arguments for c in calls(old)), call.arguments), "", call.chained
            )
            yield Guess(shapes.same_call(as_said, language), "words", True)
        else:
            yield Guess(_calls_like(call, objection, language), "words", True)
    if not called and any(call.name.startswith(f"{name}.") for call in calls(objection.before)):
        yield Guess(
            shapes.any_call(CodeCall(f"{name}.$FUNCTION", None), language), "words", _is_distinctive(name)
        )
    elif not called:
        yield Guess(shapes.spelling(old.removesuffix("()"), language), "words", _is_distinctive(old))


def _from_replaced_call(objection: Objection, after: str, language: str) -> Iterator[Guess]:
    """`vim.loop.cwd()` became `uv.cwd()`: one function gave way to another."""
    old, new = calls(objection.before), calls(after)
    gone = _only_in(old, new, objection)
    came = {call.name for call in new} - {call.name for call in old}
    crisp = len(gone) == 1 and len(came) <= 1 and objection.before.count("\n") < _CRISP_LINES
    explained = any(_mentions(objection.words, name) for name in came)
    for call in gone:
        if any(call.name.endswith(f".{name}") or name.endswith(f".{call.name}") for name in came):
            continue  # The file has a short alias, which other files may lack.
        named = _mentions(objection.words, call.name)
        strong = (len(gone) == 1 and explained) or (bool(came) and (crisp or named))
        yield Guess(_calls_like(call, objection, language), "edit", strong)


def _from_changed_arguments(objection: Objection, after: str, language: str) -> Iterator[Guess]:
    """`requests.get(url)` gained `timeout=5`, or `run(line, shell=True)` lost its keyword."""
    for old in calls(objection.before):
        new = next((call for call in calls(after) if call.name == old.name), None)
        if not new or old.arguments is None or new.arguments is None or defines(objection.added, old.name):
            continue
        had, has = ({shapes.keyword_of(text) for text in call.arguments or ()} for call in (old, new))
        for keyword in sorted(filter(None, has - had)):
            said = keyword in tokens(objection.words)
            yield Guess(shapes.same_call(old, language, keep_literals=False), "edit", said)
        if not old.arguments and new.arguments:
            yield Guess(shapes.same_call(old, language), "edit", _mentions(objection.words, old.name))


def _from_replaced_tokens(objection: Objection, after: str, language: str) -> Iterator[Guess]:
    """`TRUE` became `true`. Most such swaps are local, so one stands alone only if the words explain it."""
    changes = {(edit.removed, edit.added) for edit in edits(objection.before, after)}
    for removed, added in sorted(changes) if len(changes) <= 2 else ():
        short = all(0 < len(tokens(side)) <= _LONGEST_SWAP for side in (removed, added))
        if not short or not re.search(r"[A-Za-z]{3}", removed) or defines(objection.added, removed):
            continue
        if not any(last_part(call.name) in tokens(removed) for call in calls(objection.before)):
            explained = added in named_code(objection.words) or (
                removed.isupper() and removed.lower() == added
            )
            yield Guess(
                shapes.spelling(removed, language),
                "edit",
                explained and _is_distinctive(removed) and " " not in removed,
            )


def _from_remedy(said: list[Swap], objection: Objection, language: str) -> Iterator[Guess]:
    """The reviewer names only what to use: `vim.system()`, on a line that calls `vim.fn.system()`."""
    for swap in said:
        remedy = re.match(NAME, swap.new or "")
        if not remedy or any(_is_named(call, remedy[0]) for call in calls(objection.before)):
            continue
        old = _only_in(calls(objection.before), [], objection)
        alike = [call for call in old if _name_words(call.name) & _name_words(remedy[0])]
        alike = alike or [call for call in old if _mentions(objection.words, call.name)]
        replaces = bool(re.search(r"\binstead\b(?! of)", objection.words))
        for call in alike or old:
            strong = len(alike) == 1 or (len(old) == 1 and replaces)
            namesake = last_part(call.name) == last_part(remedy[0])
            yield Guess(_calls_like(call, objection, language), "words" if namesake else "remedy", strong)


def _calls_like(call: CodeCall, objection: Objection, language: str) -> list[Detector]:
    """`strcmp(a, b) == 0` gave way to `strequal(a, b)`, which says nothing against sorting with `strcmp`."""
    comparison_went = bool(call.compared) and call.compared not in (objection.after or call.compared)
    return shapes.any_call(call, language, compared=comparison_went)


def _only_in(old: list[CodeCall], new: list[CodeCall], objection: Objection) -> list[CodeCall]:
    kept = {call.name for call in new}
    gone = {call.name: call for call in old if call.name not in kept and len(call.name) >= _SHORTEST_NAME}
    return [call for call in gone.values() if not defines(objection.added, call.name)]


def _is_named(call: CodeCall, name: str) -> bool:
    return call.name == name or call.name.endswith((f".{name}", f":{name}"))


def _mentions(words: str, name: str) -> bool:
    return any(last_part(name) in tokens(code) for code in named_code(words))


def _name_words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]{4,}|[A-Z]{4,}", last_part(name))}


def _is_distinctive(code: str) -> bool:
    """A plain lower-case word is most often a variable, whose name matters only where it stands."""
    return len(code) >= _SHORTEST_NAME and (
        code in _TYPES | _KEYWORDS or not re.fullmatch(r"[a-z_\d]+", code)
    )


def _without_placeholder(code: str) -> str:
    return re.sub(r"^(?:[a-z]|foo|value) +(?=[=!<>~])", "", code)
