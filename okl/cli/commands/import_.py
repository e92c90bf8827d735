import json as jsonlib
import sys
from pathlib import Path

from okl.base.errors import Invalid
from okl.cli.asking import agrees
from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import counted, print_json, print_table, say
from okl.cli.rendering import Json

_PATIENCE_SECONDS = 600
_MOST_SHOWN = 200


def command(
    *files: Path, yes: bool = False, dry_run: bool = False, repo: RepoOption = None, json: JsonOption = False
) -> None:
    """Preview and import rule files, .learnings logs, seed packs, CodeRabbit's CSV or okl's own export.

    Parameters
    ----------
    files
        By default, the rule files and logs of this checkout.
    yes
        Import without asking.
    dry_run
        Only preview.
    """
    from okl.cli.replaying import wait_with_progress
    from okl.local.exchange.checkout import find_rule_files, read_text

    client = connect(repo, _PATIENCE_SECONDS)
    root = Path(client.config.root) if client.config.root else None
    if not (paths := list(files) or (find_rule_files(root) if root else [])):
        raise Invalid("There is no rule file, such as AGENTS.md, here. Name the files to import.")
    given = [{"name": _name(path, root), "content": read_text(path)} for path in paths]

    def send(apply: bool) -> Json:
        body = jsonlib.dumps({"repo": client.config.repo, "files": given, "apply": apply}, ensure_ascii=False)
        return dict(jsonlib.loads(client.send("POST", "/import", body.encode())[2]))

    report = send(yes and not dry_run)
    if not json:
        _print(report)
    if (
        report["new"]
        and not (report["applied"] or dry_run or json)
        and sys.stdin.isatty()
        and agrees("Import them?")
    ):
        report = send(apply=True)
    if report["applied"] and report["new"]:
        wait_with_progress(client)
    if json:
        print_json(report)
    elif report["applied"]:
        say(f"Imported {counted(report['new'], 'lesson')} into {client.config.repo}.", "bold")
    elif report["new"]:
        say("Nothing was imported. Add --yes to import them.", "bold")


def _name(path: Path, root: Path | None) -> str:
    full = path.absolute()
    return full.relative_to(root).as_posix() if root and full.is_relative_to(root) else path.name


def _print(report: Json) -> None:
    new = [lesson for lesson in report["lessons"] if lesson["new"]]
    if new:
        rows = [(each["file"], ", ".join(each["paths"]), each["title"]) for each in new[:_MOST_SHOWN]]
        print_table(("File", "Applies to", "Title"), rows)
    if len(new) > _MOST_SHOWN:
        say(f"And {len(new) - _MOST_SHOWN:,} more; --json lists all.", "dim")
    for note in report["notes"]:
        say(note, "dim")
    say(f"{report['new']:,} new, {report['known']:,} already known.")
