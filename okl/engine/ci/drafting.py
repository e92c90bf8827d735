"""Word a fixed failure as a lesson. Whatever comes from the log stands in a code span, as quoted text."""

from collections.abc import Sequence
from posixpath import commonpath, dirname, splitext

from okl.base.scope import literal_pattern
from okl.base.text.spans import code_span
from okl.engine.ci.curation import Diagnosis, is_changelog
from okl.engine.ci.explain import Explanation
from okl.engine.ci.fingerprint import essence
from okl.engine.lessons.values import Draft

_MOST_NAMED = 3
_LONGEST_QUOTE = 200
_LONGEST_TITLE_QUOTE = 90
_TITLES = {
    "formatter": "Run the formatter on {triggers} before pushing",
    "lock file": "Update {remedies} when {triggers} changes",
    "changelog": "Add a changelog entry in {remedies} when {triggers} changes",
    "generated file": "Regenerate {remedies} when {triggers} changes",
}


def draft_of(job: str, log: Explanation, finding: Diagnosis) -> Draft:
    triggers, remedies = scope_of(finding), remedies_of(finding)
    symptoms = list({essence(cause): cause for cause in log.causes}.values())[:_MOST_NAMED]
    if finding.chore:
        title = _TITLES[finding.chore].format(triggers=listed(triggers), remedies=listed(remedies))
    else:
        title = f"Avoid the recurring CI failure {quoted(max(symptoms, key=len), _LONGEST_TITLE_QUOTE)}"
    shown = "; ".join(map(quoted, symptoms))
    lines = [
        f"The CI job {quoted(job)} fails" + (f" with {shown}." if shown else "."),
        f"It was set off by a change to {listed(finding.triggers)}, and {fixed_by(finding)}.",
    ]
    # A script that needs the runner's variables or several lines is no command for a terminal.
    if log.command and not any(mark in log.command for mark in ("\n", "$", "`")):
        lines.append(f"CI ran {quoted(log.command)}, which would have caught it locally.")
    return Draft(title=title, body=" ".join(lines), kind="ci", paths=tuple(triggers), example=finding.example)


def fixed_by(finding: Diagnosis) -> str:
    verb = "formatting" if finding.chore == "formatter" else "changing"
    return f"fixed by {verb} {listed(finding.remedies)}"


def known_flaky(count: int) -> str:
    times = "once" if count == 1 else f"{count} times"
    return f"This failure is known to be flaky: it went away {times} with no change to the code"


def scope_of(finding: Diagnosis) -> list[str]:
    """A formatter covers a kind of file, and a changelog whole folders."""
    if finding.chore == "formatter":
        return _kinds(finding.triggers)
    if finding.chore == "changelog":
        tops = {path.partition("/")[0] for path in finding.triggers if "/" in path}
        return sorted(f"/{literal_pattern(top)}/" for top in tops) or _kinds(finding.triggers)
    return patterns_for(finding.triggers)


def remedies_of(finding: Diagnosis) -> list[str]:
    """Where each change adds a file of its own to a folder, the folder is what matters."""
    folders = {dirname(path) for path in finding.remedies if finding.chore == "changelog"}
    in_fragments = sorted(folder for folder in folders if is_changelog(f"{folder}/"))
    return [f"/{literal_pattern(in_fragments[0])}/"] if in_fragments else patterns_for(finding.remedies)


def patterns_for(paths: Sequence[str]) -> list[str]:
    """The files themselves if they are few, else their folder, else their kinds."""
    if len(paths) <= _MOST_NAMED:
        return [f"/{literal_pattern(path)}" for path in paths]
    return [f"/{literal_pattern(folder)}/"] if (folder := commonpath(paths)) else _kinds(paths)


def _kinds(paths: Sequence[str]) -> list[str]:
    endings = ((path, splitext(path)[1]) for path in paths)
    return sorted(
        {f"*{literal_pattern(end)}" if end else f"/{literal_pattern(path)}" for path, end in endings}
    )


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(quoted(name.removeprefix("/"), 80) for name in names[:_MOST_NAMED]) + more or "the code"


def quoted(text: str, longest: int = _LONGEST_QUOTE) -> str:
    """Without backticks, so that no reader of the Markdown can take the span to end early."""
    text = text.replace("`", "'")
    return code_span(text if len(text) <= longest else text[: longest - 1] + "…")
