"""Read Markdown rule files: where their rules apply, and which passages are plainly rules."""

import re

import yaml
from msgspec.structs import replace

from okl.base.errors import Invalid, TooLarge
from okl.base.scope import literal_pattern
from okl.engine.exchange import sense
from okl.engine.exchange.globs import paths_from
from okl.engine.exchange.locations import folder_of, includes_in, is_for_contributors
from okl.engine.exchange.managed import GENERATED, without_block
from okl.engine.exchange.passages import Passage, passages_of
from okl.engine.exchange.titles import is_cut, whole_draft
from okl.engine.exchange.values import LARGEST_RULE_FILE, Incoming, LeftOut, ParsedFile

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_SCOPE = re.compile(r"^(?:globs|paths|applyTo)[ \t]*:(.*(?:\n[ \t]*[-#].*|\n[ \t]+.*)*)", re.MULTILINE | re.I)
_ALWAYS = re.compile(r"^alwaysApply[ \t]*:[ \t]*[\"']?(true|false)", re.MULTILINE | re.IGNORECASE)
_YAML_COMMENT = re.compile(r"(?:^|[ \t])#.*", re.MULTILINE)
# "`src/`: the sources" maps the project, and a bare link leads elsewhere.
_DESCRIPTION = re.compile(r"\W{0,2}`[^`]*`\W{0,2}\s*[-:–—]|\[[^\]]*\]\([^)]*\)\W*$")
DESCRIBES = "It seems to describe rather than ask."


def read_rule_file(name: str, text: str, included: dict[str, str]) -> ParsedFile:
    if GENERATED in text:
        return ParsedFile([], left_out=[LeftOut("the whole file", "", "okl wrote it.")])
    front = _FRONT_MATTER.match(text)
    if (paths := _scope(name, front[1] if front else "")) is None:
        why = "It has no globs and is not always applied, so it is a prompt that is run on request."
        return ParsedFile([], left_out=[LeftOut("the whole file", "", why)])
    found = ParsedFile([])
    _read(found, name, text, (), {path: each for path, each in included.items() if path != name}, "")
    for each in found.lessons:
        each.draft = replace(each.draft, paths=paths)
    return found


def _read(
    found: ParsedFile, name: str, text: str, above: tuple[str, ...], unread: dict[str, str], within: str
) -> None:
    if len(text) > LARGEST_RULE_FILE:
        raise TooLarge("A rule file has at most 1 MB.")
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    for passage in passages_of(without_block(text)):
        place, under = f"{within}line {passage.line}", (*above, *_without_name(passage.under))
        for path in (paths := includes_in(name, passage.words)):
            if path in unread:
                _read(found, path, unread.pop(path), under, unread, f"{path}, ")
            else:
                why = "It was read already, was not sent along, or is not in the repository."
                found.left_out.append(LeftOut(place, f"@{path}", why))
        if paths and not re.sub(r"@\S+|\W", "", passage.words):
            continue
        words = passage.words or _as_span(passage.code)
        draft = whole_draft(words, under, passage.code)
        doubt = _doubt(passage, under, is_for_contributors(name)) or (
            "It is too long for one line." if is_cut(draft) else ""
        )
        found.lessons.append(Incoming(draft=draft, place=place, words=words, under=under, doubt=doubt))


def _without_name(under: tuple[str, ...]) -> tuple[str, ...]:
    """A document's title that only names the document governs nothing."""
    names_it = under and re.fullmatch(r"(?i)[\w.-]+\.md|contributing(?: to \S+| guide\w*)?", under[0])
    return under[1:] if names_it else under


def _as_span(code: str) -> str:
    lines = code.split("\n")[1:-1]
    return (
        f"`{lines[0].strip().replace('`', '')[:200]}`{' and so on' * (len(lines) > 1)}" if lines else "code"
    )


def _doubt(passage: Passage, under: tuple[str, ...], is_a_guide: bool) -> str:
    """A guide for people is mostly walkthrough, so there an imperative alone is not enough."""
    words, nearest = passage.words, under[-1] if under else ""
    if passage.unclear:
        return "A prohibition nearby may or may not cover it."
    if passage.kind in ("code", "html"):
        return f"It is only {'code' if passage.kind == 'code' else 'HTML'}."
    if "~~" in words or any(map(sense.is_not_in_force, under)):
        return "It may be an example, or no longer in force."
    if sense.points_back(words) and len(words.split()) < 10:
        return "It speaks of other passages."
    is_listed = passage.kind in ("item", "row") or (passage.kind == "step" and not is_a_guide)
    if is_a_guide and _DESCRIPTION.match(words):
        return DESCRIBES
    if is_a_guide and passage.code and sense.leaves_it_to_an_example(words):
        return "Only its example says what to do."
    if sense.has_modal(words):
        return ""
    if is_a_guide and (not is_listed or any(map(sense.is_walkthrough, under))):
        return "It seems to be walkthrough rather than a rule."
    if sense.gives_order(words):
        return ""
    if any(map(sense.is_negative, under)) and is_listed:
        return ""
    if _DESCRIPTION.match(words) or passage.kind == "row":
        return DESCRIBES
    is_explained_order = len(nearest.split()) > 2 and sense.gives_order(nearest) and not is_a_guide
    return "" if is_explained_order or (is_listed and sense.announces_rules(nearest)) else DESCRIBES


def _scope(name: str, front_matter: str) -> tuple[str, ...] | None:
    """Cursor writes `globs: *.ts`, which is not YAML, so only a list on the following lines is read as YAML."""
    folder, found, always = folder_of(name), _SCOPE.search(front_matter), _ALWAYS.search(front_matter)
    value = _YAML_COMMENT.sub("", found[1]) if found else ""
    is_always = always and always[1].lower() == "true"
    if is_always or value.strip(" \t\n[]\"'") in ("", "null"):
        on_request = not is_always and (
            always or (front_matter and name.endswith((".mdc", ".instructions.md")))
        )
        return None if on_request else _within(folder, ())
    try:
        listed = (
            yaml.load(value, yaml.BaseLoader) if value.lstrip().startswith("- ") else " ".join(value.split())
        )
    except (yaml.YAMLError, RecursionError):
        raise Invalid("The paths in its front matter are not a YAML list. Put each in quotes.") from None
    return _within(folder, paths_from(listed))


def _within(folder: str, paths: tuple[str, ...]) -> tuple[str, ...]:
    """A nested file's globs start at its folder, unless they spell that folder out."""
    if not folder:
        return paths
    base, found = literal_pattern(folder), []
    for path in paths:
        sign, glob = "!" * path.startswith("!"), path.removeprefix("!").removeprefix("./").lstrip("/")
        found.append(f"{sign}/{base}/{'' if '/' in glob else '**/'}{glob.removeprefix(f'{folder}/')}")
    return tuple(found) or (f"/{base}/",)
