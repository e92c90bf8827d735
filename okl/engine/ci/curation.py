"""Which fixed failures are lessons: forgotten chores at once, anything else once it recurs."""

import re
from collections.abc import Callable
from posixpath import basename, dirname
from typing import Literal

from msgspec import Struct

from okl.base.text.sanitise import clean_code
from okl.engine.ci.cues import Cue, cue_of
from okl.engine.ci.explain import Explanation
from okl.engine.ci.fixes import ChangedFile, CiFix
from okl.engine.lessons.values import Example

Chore = Literal["formatter", "lock file", "changelog", "generated file"]

_MOST_PATHS = 50
_LONGEST_EXAMPLE = 8
_LOCK_FILE = re.compile(r"(?:[.-]lock(?:\.\w+|b|file)?|go\.sum|shrinkwrap\.json|Package\.resolved)$")
_MANIFEST = re.compile(
    r"(?:package\.json|pyproject\.toml|Cargo\.toml|go\.mod|Gemfile|Podfile|Pipfile|composer\.json|mix\.exs"
    r"|pubspec\.yaml|flake\.nix|Package\.swift|\.gemspec|\.csproj|\.gradle(?:\.kts)?|workspace\.yaml)$"
)
_CHANGELOG_FILE = re.compile(
    r"(?i)(?:^|/)(?:\.?change(?:log|set|s)s?|news(?:fragments)?|history|release-?_?notes|whats_?new)"
    r"(?:\.d)?(?:/|$|\.(?:md|rst|txt|adoc)$)"
)
_GENERATED_FILE = re.compile(r"(?i)generated|(?:^|[/._])gen[/._]|\.pb\.|_pb2|\.snap$|\.golden$")
_SCHEMA = re.compile(r"(?i)schema|openapi|swagger|\.(?:proto|graphql|thrift|prisma|tmpl|in|j2)$")
_ASIDE = re.compile(r"(?i)(?:^|/)(?:tests?|specs?|docs?|\.github)/|\.md$")
_SAYS_LOCK = re.compile(r"(?i)\block(?:ed|file)?\b|go\.sum|mod tidy|frozen")
_SAYS_CHANGELOG = re.compile(r"(?i)change ?(?:log|set)|news ?(?:fragment|entry|file)|release.?note|towncrier")
_SAYS_STALE = re.compile(
    r"(?i)out.of.(?:date|sync)|not (?:up.to.date|in sync)|outdated|\bstale\b|regenerat|codegen|generated"
    r"|\bgenerate\b|uncommitted|git diff|diff --git|\bdirty\b|snapshots? (?:\w+ )?failed"
)
_SAYS_LAYOUT = re.compile(r"(?i)fmt|(?<!in)format|prettier|\bblack\b|style|lint|spotless|whitespace")
_SAYS_SYNTAX = re.compile(r"(?i)syntax|IndentationError|pars(?:e|ing)")
_FAILED_HOOK = re.compile(r"\.{4}Failed$")  # as pre-commit prints it
_LAYOUT = re.compile(r"[\s'\",;()]")
_INFRASTRUCTURE = re.compile(
    r"(?i)timed? ?out|ETIMEDOUT|ECONN|EAI_AGAIN|connection (?:reset|refused|closed)|resolve host"
    r"|temporary failure|rate limit|too many requests|bad gateway|service unavailable|no space left"
    r"|(?:http|status|error)\W{1,8}(?:429|50[0234])\b|lost communication|shutdown signal|tls handshake"
    r"|not accessible by integration|no output has been received|exceeded the maximum"
)
_OTHER_JOBS = re.compile(
    r"(?i)\b(?:jobs|dependencies) (?:have |has |were )?(?:failed|did not (?:pass|succeed)|unsuccessful)"
    r"|(?:required|dependent|upstream|previous) (?:job|check)s?\b"
)


class Diagnosis(Struct, frozen=True):
    """What a fix shows. `triggers` set the failure off, and changing `remedies` ended it.

    `forgotten` means that the pull request had not touched the remedies when it failed.
    """

    chore: Chore | None
    triggers: list[str]
    remedies: list[str]
    forgotten: bool
    example: Example | None = None


def examine(job: str, log: Explanation, fix: CiFix) -> Diagnosis:
    printed = "\n".join(entry.text for entry in log.excerpt)
    chore, remedies = _chore(job, log, printed, fix.changes)
    others = [path for path in fix.touched if path not in remedies]
    named = [path for path in others if basename(path) in printed]
    example = None
    if chore == "formatter":
        triggers = remedies
    elif chore == "lock file":
        triggers = [path for path in others if _MANIFEST.search(path)] or others
    elif chore:
        stems = {_stem(path) for path in remedies}
        inputs = [path for path in others if _SCHEMA.search(path) or _stem(path) in stems]
        code = [path for path in others if not _ASIDE.search(path)]
        triggers = code or others if chore == "changelog" else named or inputs or code or others
    else:
        changes = [change for change in fix.changes if basename(change.path) in printed] or fix.changes
        remedies = [change.path for change in changes]
        triggers = [path for path in fix.touched if path in remedies] or named or fix.touched
        example = _example(changes)
    forgotten = not set(remedies) & set(fix.touched)
    return Diagnosis(chore, triggers[:_MOST_PATHS], remedies[:_MOST_PATHS], forgotten, example)


def topic_of(family: str, job: str, log: Explanation, finding: Diagnosis) -> str:
    """A chore's output names other files each time, so what had to be done identifies it."""
    first = finding.remedies[0]
    subjects = {
        "formatter": log.command[:200] or job,
        "lock file": basename(first),
        "changelog": "",
        "generated file": dirname(first) or first,
    }
    return f"{finding.chore}:{subjects[finding.chore]}" if finding.chore else family


def is_changelog(path: str) -> bool:
    return _CHANGELOG_FILE.search(path) is not None


def is_infrastructure(log: Explanation) -> bool:
    """Such a failure goes away with the next push, whatever that push changed."""
    return any(_INFRASTRUCTURE.search(cause) for cause in log.causes)


def does_not_count(log: Explanation) -> bool:
    """A job that sums up the others fails alike for every cause, and okl never learns from its own gate."""
    return "okl gate" in log.command or any(_OTHER_JOBS.search(cause) for cause in log.causes)


def names_a_cause(log: Explanation) -> bool:
    """A check's summary may say no more than "The build failed", which fits every failure."""
    return any(
        cue_of(cause) in (Cue.FAILED_TEST, Cue.DIAGNOSTIC, Cue.UNFORMATTED)
        or any(says.search(cause) for says in (_SAYS_LOCK, _SAYS_CHANGELOG, _SAYS_STALE))
        for cause in log.causes
    )


def _chore(
    job: str, log: Explanation, printed: str, changes: list[ChangedFile]
) -> tuple[Chore | None, list[str]]:
    """The log and the fix must agree: a push often holds more than the fix."""

    def paths(test: Callable[[ChangedFile], object]) -> list[str]:
        return [change.path for change in changes if test(change)]

    cues, causes = {cue_of(cause) for cause in log.causes}, "\n".join(log.causes)
    # `cargo test --locked` says nothing of lock files when it is a test that failed.
    command = "" if cues & {Cue.FAILED_TEST, Cue.DIAGNOSTIC} else log.command
    said = "\n".join([job, command, causes])
    # A test's name and message speak of the code under test, and its runner lists every file that it ran.
    is_test = any(cue_of(cause) is Cue.FAILED_TEST and not _FAILED_HOOK.search(cause) for cause in log.causes)
    subject, listing = (job, causes) if is_test else (said, printed)
    locks = paths(lambda change: _LOCK_FILE.search(change.path))
    if locks and (_SAYS_LOCK.search(subject) or any(basename(path) in said for path in locks)):
        return "lock file", locks
    if _SAYS_CHANGELOG.search(subject) and (entries := paths(lambda change: is_changelog(change.path))):
        return "changelog", entries
    relaid, named = paths(_only_layout), paths(lambda change: basename(change.path) in printed)
    if Cue.UNFORMATTED in cues and (relaid or named):
        return "formatter", relaid or named
    # Where a file that the log names had its code changed, the layout of others was incidental.
    is_the_fix = relaid and (len(relaid) == len(changes) or (named and set(named) <= set(relaid)))
    about = subject if is_test else f"{subject} {log.command}"
    if is_the_fix and _SAYS_LAYOUT.search(about) and not _SAYS_SYNTAX.search(said):
        return "formatter", relaid
    stale = paths(lambda change: _GENERATED_FILE.search(change.path) or _is_listed(change.path, listing))
    shows_a_diff = not cues & {Cue.FAILED_TEST, Cue.DIAGNOSTIC} and "diff --git " in printed
    return ("generated file", stale) if stale and (shows_a_diff or _SAYS_STALE.search(said)) else (None, [])


def _is_listed(path: str, text: str) -> bool:
    """Named as a whole file, not as the place of an error."""
    return re.search(rf"(?<![\w.-]){re.escape(basename(path))}(?![\w\"(]|:[\d:])", text) is not None


def _stem(path: str) -> str:
    return re.split(r"[._]", basename(path))[0]


def _only_layout(change: ChangedFile) -> bool:
    before, after = (_LAYOUT.sub("", "".join(lines)) for lines in (change.removed, change.added))
    return bool(change.removed or change.added) and before == after


def _example(changes: list[ChangedFile]) -> Example | None:
    """Only a small fix shows what mattered."""
    change = changes[0]
    if (
        len(changes) > 1
        or not change.removed
        or max(len(change.removed), len(change.added)) > _LONGEST_EXAMPLE
    ):
        return None
    before, after = (clean_code("\n".join(lines))[:1000] for lines in (change.removed, change.added))
    return Example(change.path, before, after)
