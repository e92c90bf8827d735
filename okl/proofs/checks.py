"""`.okl/proofs.toml`: the commands that prove lessons. It is the only place that a command comes from."""

from hashlib import sha256
from pathlib import Path

import msgspec

from okl.errors import Invalid

CHECKS_FILE = ".okl/proofs.toml"
_HEADING = "# The commands that prove okl's lessons. `okl reverify` runs them, so review them as code.\n"


class Check(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    run: str
    expect: str | None = None
    paths: tuple[str, ...] = ()  # the governed files, if not the lesson's own paths

    @property
    def digest(self) -> str:
        return sha256(msgspec.json.encode([self.run, self.expect])).hexdigest()


def checks_in(text: str | None) -> dict[str, Check]:
    """By lesson id. Takes the file's text, or None if there is no such file."""
    if text is None:
        return {}
    try:
        checks = msgspec.toml.decode(text.removeprefix("\ufeff"), type=dict[str, Check])
    except msgspec.DecodeError as error:
        raise Invalid(f"{CHECKS_FILE} is not valid: {error}") from error
    return {lesson_id.upper(): check for lesson_id, check in checks.items()}


def save_check(root: Path, lesson_id: str, check: Check) -> None:
    """Keeps the file's comments and its other entries."""
    import tomlkit

    file = root / CHECKS_FILE
    if not file.resolve().is_relative_to(root.resolve()):
        raise Invalid(f"{CHECKS_FILE} is a link to somewhere outside the repository.")
    document = tomlkit.parse(file.read_text(encoding="utf-8-sig") if file.exists() else _HEADING)
    key = next((key for key in document if key.upper() == lesson_id), lesson_id)
    document[key] = msgspec.to_builtins(check)
    file.parent.mkdir(exist_ok=True)
    file.write_text(tomlkit.dumps(document), encoding="utf-8")
