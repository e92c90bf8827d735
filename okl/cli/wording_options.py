"""The options with which `okl record` and `okl update` take a lesson's wording."""

from dataclasses import dataclass
from typing import Any

from cyclopts import Parameter

from okl.engine.lessons.values import Kind, Severity


@Parameter(name="*")
@dataclass
class WordingOptions:
    body: str | None = None
    """Why, and any detail."""
    kind: Kind | None = None
    """What sort of lesson it is."""
    severity: Severity | None = None
    """How much the mistake costs."""
    path: list[str] | None = None
    """Where it applies, written as in .gitignore. May be repeated; "" means everywhere."""
    language: str | None = None
    """The one language that it applies to; "" means any."""
    before: str | None = None
    """Example code with the mistake."""
    after: str | None = None
    """The same code, mended."""
    example_path: str | None = None
    """The file that the example is from."""

    def given(self, example: dict[str, Any] | None = None) -> dict[str, Any]:
        """The API's fields. Parts of the example that were not given are taken from `example`."""
        fields = {"body": self.body, "kind": self.kind, "severity": self.severity, "paths": self.path}
        found = _present(fields | {"language": self.language})
        if parts := _present({"path": self.example_path, "before": self.before, "after": self.after}):
            found["example"] = (example or {"path": "", "before": ""}) | parts
        return found


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
