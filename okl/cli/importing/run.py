"""Send files to the server, have a reader read them, show the preview, and import what is ticked."""

import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from okl.base.errors import Invalid, NotFound, Unavailable
from okl.cli.asking import agrees
from okl.cli.importing.preview import choose_ticks, print_preview
from okl.cli.learning.choosing import Readers
from okl.cli.output import counted, print_json, say
from okl.cli.replaying import wait_with_progress
from okl.engine.exchange.values import Choices, ImportReport
from okl.local.client.http import Client
from okl.local.exchange.checkout import file_to_import, find_rule_files
from okl.local.reader.choices import chosen_reader
from okl.providers.sending import send
from okl.providers.settings import ModelSettings, describe


def run_import(
    client: Client, named: Sequence[Path], reader_name: str | None, *, yes: bool, dry_run: bool, as_json: bool
) -> None:
    root = Path(client.config.root) if client.config.root else None
    files = [file_to_import(path, root) for path in named or (find_rule_files(root) if root else [])]
    asks = sys.stdin.isatty() and not (yes or as_json)
    readers = Readers(reader_name, yes=not asks)
    choices = Choices(reader="none" if readers.refused else "server", whole_checkout=bool(root and not named))

    def post(apply: bool) -> ImportReport:
        body = msgspec.to_builtins(choices) | {"repo": client.config.repo, "files": files, "apply": apply}
        reply = client.send("POST", "/import", msgspec.json.encode(body))[2]
        return msgspec.json.decode(reply, type=ImportReport)

    if reader := _own_reader(client, readers):
        choices.reader = "caller"
        _answer(post(False), reader, choices, asks and reader_name is None)
        choices.reader = "none"
    report = post(yes and not dry_run)
    if not (files or report.changed):
        raise Invalid("There is no rule file, such as AGENTS.md, here. Name the files to import.")
    choices.answers, choices.reader = report.answers, "none"
    if not as_json:
        rows = print_preview(report)
        if asks and rows and not dry_run and (ticks := choose_ticks(rows)) is not None:
            choices.ticks = ticks
            report = post(True)
    if report.applied and (report.new or report.changed):
        wait_with_progress(client)
    if as_json:
        print_json(msgspec.to_builtins(report))
    elif report.applied:
        changed = f", and changed {report.changed:,}" if report.changed else ""
        say(f"Imported {counted(report.new, 'lesson')} into {client.config.repo}{changed}.", "bold")
    elif report.new or report.changed:
        say("Nothing was imported. Add --yes to import them.", "bold")


def _own_reader(client: Client, readers: Readers) -> ModelSettings | None:
    """The one on this machine, unless the server has one and none was named."""
    if (reader := readers.choose(chosen_reader(client.config.repo or ""))) is None:
        return None
    try:
        server_has_one = client.get("/reader", repo=client.config.repo)["reader"]
    except NotFound:
        server_has_one = False
    return None if server_has_one and readers.leaves_it_to_the_server else reader


def _answer(preview: ImportReport, reader: ModelSettings, choices: Choices, needs_consent: bool) -> None:
    if not preview.questions:
        return
    sent = f"these files' text, and the titles of the repository's lessons, to {describe(reader)}"
    if needs_consent and not agrees(f"Send {sent}, to word the rules? It gets no tools.", by_default=True):
        return
    print(f"Sending {sent}.", file=sys.stderr)
    try:
        for key, question in preview.questions.items():
            choices.answers[key] = send(reader, question).text
    except Unavailable as error:
        print(f"{error} The unread passages keep their own words.", file=sys.stderr)
