"""Read observed-knowledge-ledger's seed packs. Their `verified` marks and org-wide scopes are not taken over."""

from msgspec import Struct

from okl.base.text.languages import LANGUAGES
from okl.engine.exchange.globs import paths_from
from okl.engine.exchange.values import Incoming, LeftOut, ParsedFile
from okl.engine.lessons.values import Draft, Kind, Retirement

_KINDS: dict[str, Kind] = {"defect": "defect", "decision": "decision", "tombstone": "decision"}
_NOT_LESSONS = ("vocabulary", "entity")
_RETIREMENTS: dict[str, Retirement] = {"retracted": "wrong", "obsolete": "obsolete", "superseded": "obsolete"}
_STACKS = {"dotnet": "csharp", **{language: language for language in LANGUAGES}}


class Node(Struct):
    title: str
    key: str | int | None = None
    id: str | int | None = None
    type: str = "Rule"
    body: str | None = None
    symptom: str | None = None
    fix: str | None = None
    status: str | None = None
    files: str | list[str] | None = None
    applies_to: str | None = None


class Edge(Struct):
    src: str | int
    rel: str
    dst: str | int


class Pack(Struct):
    nodes: list[Node]
    edges: list[Edge] | None = None


def read_pack(pack: Pack) -> ParsedFile:
    nodes = [(n, node) for n, node in enumerate(pack.nodes, 1) if node.type.lower() not in _NOT_LESSONS]
    lessons = [_lesson(node, number) for number, node in nodes]
    by_ref = {lesson.ref: lesson for lesson in lessons}
    for edge in pack.edges or ():
        origin, target, relation = by_ref.get(str(edge.src)), by_ref.get(str(edge.dst)), edge.rel.upper()
        if not (origin and target) or origin is target:
            continue
        if relation == "SUPERSEDES":
            target.retirement, target.replaced_by = "replaced", origin.ref
        elif relation == "RETRACTS":
            target.retirement = "wrong"
        else:
            origin.links.append(
                ("conflict" if relation in ("CONTRADICTS", "REFUTES") else "related", str(edge.dst))
            )
    terms = [(n, node) for n, node in enumerate(pack.nodes, 1) if node.type.lower() in _NOT_LESSONS]
    left_out = [LeftOut(f"node {n}", node.title, "It only defines a term.") for n, node in terms]
    return ParsedFile(lessons, left_out=left_out, is_worded=True)


def _lesson(node: Node, number: int) -> Incoming:
    language = _STACKS.get((node.applies_to or "").strip().lower())
    parts = {"": node.body, "Symptom: ": node.symptom, "Fix: ": node.fix}
    parts["Applies to: "] = None if language else node.applies_to
    draft = Draft(
        title=node.title,
        body="\n\n".join(label + text for label, text in parts.items() if text),
        kind=_KINDS.get(node.type.lower(), "rule"),
        paths=paths_from(node.files or ""),
        language=language,
    )
    ref = next((str(name) for name in (node.key, node.id) if name is not None), None)
    retirement = _RETIREMENTS.get((node.status or "").lower())
    return Incoming(draft=draft, place=f"node {number}", ref=ref, retirement=retirement)
