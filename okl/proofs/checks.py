"""`.okl/proofs.toml`: the commands that prove lessons. It is the only place that a command comes from."""

from hashlib import sha256
from pathlib import Path
from typing import Annotated

import msgspec

from okl.errors import Invalid
from okl.gate.versions import WorkingTree
from okl.proofs.values import DEFAULT_DAYS, LONGEST_COMMAND, Days

CHECKS_FILE = ".okl/proofs.toml"
_HEADING = "# The commands that prove okl's lessons. `okl reverify` runs them, so review them as code.\n"


class Check(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    run: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=LONGEST_COMMAND)]
    expect: str | None = None
    paths: tuple[str, ...] = ()  # the governed files, if not the lesson's own paths
    days: Days = DEFAULT_DAYS  # for which a pass counts

    @property
    def digest(self) -> str:
        return sha256(msgspec.json.encode([self.run, self.expect])).hexdigest()


def new_check(**fields: object) -> Check:
    try:
        return msgspec.convert(fields, Check)
    except msgspec.ValidationError as error:
        raise Invalid(f"The check is not valid: {error}.") from error


def read_checks(root: Path) -> dict[str, Check]:
    return checks_in(WorkingTree(root).text(CHECKS_FILE))


def checks_in(text: str | None) -> dict[str, Check]:
    """By lesson id. Takes the file's text, or None if there is no such file."""
    if text is None:
        return {}
    try:
        checks = msgspec.toml.decode(text.removeprefix("\ufeff"), type=dict[str, Check])
    except msgspec.DecodeError as error:
        raise Invalid(f"{CHECKS_FILE} is not valid: {error}") from error
    return {lesson_id.upper(): check for lesson_id, check in checks.items()}


def save_check(root: Path, lesson_id: str, check: Check | None) -> None:
    """None removes it. Keeps the file's comments and its other entries."""
    import tomlkit

    file = root / CHECKS_FILE
    if not file.resolve().is_relative_to(root.resolve()):
        raise Invalid(f"{CHECKS_FILE} is a link to somewhere outside the repository.")
    document = tomlkit.parse(file.read_text(encoding="utf-8-sig") if file.exists() else _HEADING)
    key = next((key for key in document if key.upper() == lesson_id), lesson_id)
    if check:
        document[key] = msgspec.to_builtins(check)
    else:
        del document[key]
    file.parent.mkdir(exist_ok=True)
    file.write_text(tomlkit.dumps(document), encoding="utf-8")
