"""`.okl/proofs.toml`: the commands that prove lessons. It is the only place that a command comes from."""

from hashlib import sha256
from typing import Annotated

import msgspec

from okl.base.errors import Invalid
from okl.engine.proofs.values import DEFAULT_DAYS, LONGEST_COMMAND, Days

CHECKS_FILE = ".okl/proofs.toml"


class ProofCheck(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    run: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=LONGEST_COMMAND)]
    expect: str | None = None
    paths: tuple[str, ...] = ()  # the governed files, if not the lesson's own paths
    days: Days = DEFAULT_DAYS  # for which a pass counts

    @property
    def digest(self) -> str:
        return sha256(msgspec.json.encode([self.run, self.expect])).hexdigest()


def new_check(**fields: object) -> ProofCheck:
    try:
        return msgspec.convert(fields, ProofCheck)
    except msgspec.ValidationError as error:
        raise Invalid(f"The check is not valid: {error}.") from error


def checks_in(text: str | None) -> dict[str, ProofCheck]:
    """By lesson id. Takes the file's text, or None if there is no such file."""
    if text is None:
        return {}
    try:
        checks = msgspec.toml.decode(text.removeprefix("\ufeff"), type=dict[str, ProofCheck])
    except msgspec.DecodeError as error:
        raise Invalid(f"{CHECKS_FILE} is not valid: {error}") from error
    return {lesson_id.upper(): check for lesson_id, check in checks.items()}
