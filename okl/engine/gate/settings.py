"""The `[gate]` table of a repository's `.okl/config.toml`."""

from collections.abc import Iterable

import msgspec

from okl.base.diff import FileDiff
from okl.base.errors import Invalid
from okl.base.scope import path_matcher

SETTINGS_FILE = ".okl/config.toml"


class GateSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    exclude: tuple[str, ...] = ()  # paths that detectors leave alone, such as vendored code
    advice: bool = True

    def watched(self, files: Iterable[FileDiff]) -> list[FileDiff]:
        excluded = path_matcher(self.exclude)
        # okl's own files quote the mistakes that they are about.
        others = (file for file in files if not file.path.startswith(".okl/"))
        return [file for file in others if not (self.exclude and excluded(file.path))]


class _File(msgspec.Struct):
    gate: GateSettings = GateSettings()


def gate_settings(text: str | None) -> GateSettings:
    """Takes the file's text, or None if there is no such file."""
    if text is None or "gate" not in text:
        return GateSettings()
    try:
        return msgspec.toml.decode(text.removeprefix("\ufeff"), type=_File).gate
    except msgspec.DecodeError as error:
        raise Invalid(f"{SETTINGS_FILE} is not valid: {error}") from error
