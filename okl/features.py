"""Feature packages repeat the same file names: `tables` declares tables, `jobs` registers work."""

import importlib
from pathlib import Path
from typing import Literal


def load_features(module: Literal["tables", "jobs"]) -> None:
    for path in sorted(Path(__file__).parent.glob(f"*/{module}.py")):
        importlib.import_module(f"okl.{path.parent.name}.{module}")
