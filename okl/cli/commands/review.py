"""okl review"""

from functools import partial
from typing import Annotated, Literal

from cyclopts import Parameter

from okl.base.errors import Invalid
from okl.cli.options import JsonOption, RepoOption

ReaderName = Literal["claude", "codex", "gemini", "copilot", "command", "openai", "anthropic"]


def command(
    commits: Annotated[str | None, Parameter(name="BASE..TIP")] = None,
    /,
    *,
    base: str | None = None,
    staged: bool = False,
    diff: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    reader: Annotated[ReaderName | None, Parameter(name="--with")] = None,
    format: Literal["text", "json", "sarif", "github"] = "text",
    json: JsonOption = False,
    hook: Literal["on", "off"] | None = None,
    repo: RepoOption = None,
) -> int:
    """Have a reader look for mistakes that no detector can find.

    By default it reviews uncommitted work. Findings never block.
    It exits 0 with or without them, and 2 when it could not review everything.

    Parameters
    ----------
    commits
        The commits to review.
    base
        All since the branch left this ref, committed or not.
    staged
        The staged changes.
    diff
        A file with a unified diff; - is standard input.
    reader
        Who reviews. By default, the reader that was chosen for this repository.
    hook
        Switch the review of your pushes on or off, and review nothing now.
    """
    from okl.cli.reviewing import reviewed, switch_hook
    from okl.local.gate.command import named_change, print_report

    if sum(map(bool, (commits, base, staged, diff, hook))) > 1:
        raise Invalid("Give only one of a range, --base, --staged, --diff and --hook.")
    if hook:
        switch_hook(hook == "on", repo, reader)
        return 0
    report = reviewed(partial(named_change, commits, base, staged, diff), repo, reader)
    print_report(report, "json" if json else format)
    return report.exit_code
