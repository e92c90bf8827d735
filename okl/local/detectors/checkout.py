"""Try a pattern on the files of a checkout. Runs on the client."""

from pathlib import Path

from msgspec import Struct

from okl.base.diff import FileDiff
from okl.base.errors import Invalid
from okl.engine.detectors.survey import Survey
from okl.engine.detectors.values import Hit
from okl.engine.gate.engine import in_scope
from okl.engine.gate.settings import SETTINGS_FILE, gate_settings
from okl.engine.gate.validation import validate
from okl.engine.gate.values import Detector, Unchecked
from okl.local import git
from okl.local.versions import WorkingTree


class Trial(Struct, frozen=True):
    files: int
    hits: list[Hit]
    unchecked: list[Unchecked]


def try_on_checkout(detector: Detector, root: Path) -> Trial:
    if detector.kind == "companion":
        raise Invalid("A companion judges a change, not files. `okl detector show` has its backtest.")
    detector, tree = validate(detector), WorkingTree(root)
    files = gate_settings(tree.text(SETTINGS_FILE)).watched(
        FileDiff(path, []) for path in git.checkout_files(root)
    )
    paths = (file.path for file in files if any(in_scope([detector], file.path)))
    texts = ((path, tree.text(path)) for path in paths if not (root / path).is_symlink())
    survey = Survey([detector], ((path, text) for path, text in texts if text and "\0" not in text))
    return Trial(survey.tally(0).places, survey.hits[0], survey.unchecked)
