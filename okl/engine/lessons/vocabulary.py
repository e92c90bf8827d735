"""A lesson's states and kinds. Apart from the other values, so that `okl list` need not import msgspec."""

from typing import Literal

State = Literal["quarantined", "discarded", "candidate", "active", "disabled", "retired"]
Kind = Literal["rule", "defect", "decision", "ci"]
