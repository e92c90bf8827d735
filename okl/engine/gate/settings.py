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
        """A file that comes out of an excluded place was never judged, so it counts as a new copy."""
        return [
            file._replace(status="copied") if file.old_path and self.excludes(file.old_path) else file
            for file in files
            if not self.excludes(file.path)
        ]

    def excludes(self, path: str) -> bool:
        # okl's own files quote the mistakes that they are about.
        return path.startswith(".okl/") or (bool(self.exclude) and path_matcher(self.exclude)(path))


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
