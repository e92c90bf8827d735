"""What `okl verify` and `okl reverify` share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from okl.cli.output import counted, say
from okl.engine.proofs.checks import ProofCheck
from okl.local.client.http import Client

DEFAULT_TIMEOUT = 1800
TimeoutOption = Annotated[
    float, Parameter(help="Seconds after which a check has failed.", validator=validators.Number(gt=0))
]


def prove_aloud(client: Client, root: Path, lesson_id: str, check: ProofCheck, timeout: float) -> bool:
    from okl.local.gate.rules import load_rules
    from okl.local.proofs.running import prove

    result = prove(
        client, root, lesson_id, check, timeout, lambda: say(f"{lesson_id}: running {check.run}", "dim")
    )
    load_rules(client.config)  # so that the snapshot knows of this run
    if result.failure:
        say(f"{result.output.rstrip()}\n{lesson_id} failed. {result.failure}".lstrip())
        return False
    if not result.recorded:
        say(f"{lesson_id} passed, so you can push. A maintainer's run records it for everyone.", "green")
        return True
    say(f"{lesson_id} is verified for {counted(result.files, 'file')}.", "green")
    if result.whole_repository:
        say("The lesson names no paths, so any change will need `okl reverify`. Narrow it with --path.")
    return True
