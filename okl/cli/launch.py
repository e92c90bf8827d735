"""Reach `app` and `workers`, which the core may name but not import."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import okl


def sibling(name: str) -> ModuleType:
    """Ours, even if the current folder or PYTHONPATH has a package of that common name."""
    beside = str(Path(okl.__file__).parent.parent)
    sys.path.insert(0, beside)
    try:
        return import_module(name)
    finally:
        sys.path.remove(beside)
