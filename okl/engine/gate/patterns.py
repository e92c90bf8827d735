"""Turn an `ast` detector's pattern into a rule for ast-grep.

ast-grep reads a pattern as a whole file, where C's `free($P)` is a type and Go's `fmt.Println($A)` a
conversion, and it accepts patterns that can match nothing. So the pattern is tried in each place where
code can stand, and only the readings that match their own text are kept.
"""

import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, cast

import msgspec

from okl.base.errors import Invalid
from okl.engine.gate.grammars import parse
from okl.engine.gate.words import words_in

if TYPE_CHECKING:
    from ast_grep_py import Config, SgNode

_METAVARIABLE = re.compile(r"\${1,3}[A-Z_][A-Z0-9_]*|\$\$\$")
_PHP_SUPERGLOBAL = re.compile(r"\$(?:_(?:GET|POST|SERVER|FILES|COOKIE|SESSION|REQUEST|ENV)|GLOBALS)\b")
_RULE = re.compile(r'\s*\{\s*"(?:rule|constraints|utils)"\s*:')
_CALLS = frozenset({"call", "call_expression", "function_call", "invocation_expression", "method_invocation"})
_HOLE = "…"
_C_PLACES = ("void f() { x = …; }", "void f() { … }", "void f() { …; }", "… x;", "…\n")
_CLASS_PLACES = ("class C { void f() { x = …; } }", "class C { void f() { … } }", "class C { … }")
_JAVA_PLACES = (*_CLASS_PLACES, "class C { … x; }", "class C { … void f() {} }", "…;", "try {} …")
_SCRIPT_PLACES = ("x = …", "class C { … }", "x = { … }", "try {} …", "… {}")
_PLACES = {
    "c": _C_PLACES,
    "cpp": (*_C_PLACES, "void f() { try {} … }"),
    "csharp": _JAVA_PLACES,
    "css": ("a { … }", "… {}", "a { b: c …; }"),
    "dart": (*_CLASS_PLACES, "…;"),
    "go": ("func f() { x = … }", "func f() { … }", "var x …", "…\n"),
    "java": _JAVA_PLACES,
    "javascript": _SCRIPT_PLACES,
    "json": ("{ … }",),
    "lua": ("x = …",),
    "markdown": ("…\n",),
    "php": ("<?php …", "<?php …;"),
    "python": ("try: pass\n…", "try: pass\n… pass", "… pass", "…: pass", "…\ndef f(): pass", "f(…)"),
    "rust": ("fn f() { … }", "type T = …;", "… fn f() {}"),
    "solidity": ("contract C { function f() { …; } }", "contract C { function f() { … } }"),
    "tsx": (*_SCRIPT_PLACES, "let x: …", "<a … />"),
    "typescript": (*_SCRIPT_PLACES, "let x: …"),
    "zig": ("const x = …;", "fn f() void { … }"),
}


def is_rule(pattern: str) -> bool:
    """Whether this is a whole ast-grep rule in JSON, and not a piece of code."""
    return _RULE.match(pattern) is not None


def looks_around(pattern: str) -> bool:
    """Whether the rule can be satisfied by the absence of code that a hunk merely does not show."""
    return (
        is_rule(pattern) and '"not"' in pattern and bool(re.search('"(?:inside|follows|precedes)"', pattern))
    )


def required_words(pattern: str) -> frozenset[bytes]:
    """Words without which a file cannot match."""
    if is_rule(pattern):
        rule = _decoded(pattern)["rule"].get("pattern")
        pattern = rule if isinstance(rule, str) else ""
    return frozenset(words_in(_METAVARIABLE.sub(" ", pattern)))


@lru_cache(maxsize=4096)
def rule_for(pattern: str, grammar: str) -> "Config":
    """Raises Invalid for a pattern that could never match in this grammar."""
    if is_rule(pattern):
        rule = cast("Config", _decoded(pattern))
        try:
            parse("", grammar).find(rule)
        except Exception as error:  # ast-grep raises the base class for a malformed rule
            raise Invalid(f"ast-grep refuses the rule: {' '.join(str(error).split())}") from error
        return rule
    pattern = pattern.strip()
    if not _METAVARIABLE.sub("", pattern).strip():
        raise Invalid("The pattern has only metavariables, so it would match all code.")
    if grammar == "php" and (name := _PHP_SUPERGLOBAL.search(pattern)):
        raise Invalid(f"ast-grep would read {name[0]} as a metavariable that matches anything. Use a regex.")
    readings: dict[str, Any] = {}
    for place in (_HOLE, *_PLACES.get(grammar, ())):
        if found := _reading(pattern, place, grammar):
            readings.setdefault(*found)
            if found[0] in _CALLS:  # the commonest pattern by far, and it has no other use
                break
    if not readings:
        raise Invalid(f"The pattern {pattern!r} is not one whole piece of {grammar} code.")
    return {"rule": {"any": list(readings.values())}}


def _decoded(pattern: str) -> dict[str, dict[str, Any]]:
    try:
        rule = msgspec.json.decode(pattern, type=dict[str, dict[str, Any]])
    except (msgspec.DecodeError, RecursionError) as error:
        raise Invalid(f"The ast-grep rule is not valid: {error}") from error
    if "rule" not in rule:
        raise Invalid('The ast-grep rule has no "rule".')
    return rule


def _reading(pattern: str, place: str, grammar: str) -> tuple[str, Any] | None:
    """The kind of node that the pattern is in this place, and the rule that finds such nodes."""
    before, _, after = place.partition(_HOLE)
    # `$$$` may stand for an item, for a statement or for nothing.
    for sample in dict.fromkeys(_sample(pattern, many) for many in ("mv", "mv;", "")):
        tree = parse(before + sample + after, grammar)
        if is_broken(tree):
            continue
        node = _node_at(tree, len(before), len(before) + len(sample))
        rule: Any = {"context": before + pattern + after, "selector": node.kind()} if node else pattern
        with suppress(RuntimeError):
            if any(found.range().start.index == len(before) for found in tree.find_all(pattern=rule)):
                return node.kind() if node else "", {"pattern": rule}
    return None


def _sample(pattern: str, many: str) -> str:
    return _METAVARIABLE.sub(lambda found: many if found[0].startswith("$$$") else "mv", pattern)


def _node_at(node: "SgNode", start: int, end: int) -> "SgNode | None":
    """The innermost named node that covers exactly this text."""
    exact = None
    while True:
        if node.parent() and node.range().start.index == start and start + len(node.text().rstrip()) == end:
            exact = node
        inner = (
            c for c in node.named_children() if c.range().start.index <= start and c.range().end.index >= end
        )
        if (child := next(inner, None)) is None:
            return exact
        node = child


def is_broken(tree: "SgNode") -> bool:
    """Whether the parser met an error, or had to make up a bracket."""
    return tree.find(kind="ERROR") is not None or any(
        node.kind() in ")]}" for node in tree.find_all({"rule": {"regex": "^$", "any": [{"pattern": "$$A"}]}})
    )
