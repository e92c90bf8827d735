"""All that the gate enforces in one repository."""

import msgspec

from okl.engine.gate.values import Detector
from okl.engine.proofs.values import Proof


class Rules(msgspec.Struct, frozen=True, omit_defaults=True):
    detectors: tuple[Detector, ...]
    proofs: tuple[Proof, ...]
    notice: str | None = None  # that these are only a copy, or that the server does not know the repository
    known: bool = True
    committed: bool = False  # they come from the rulebook in git
