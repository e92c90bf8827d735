"""The `okl` command. Hooks and the gate skip the command-line framework, whose import outlasts their work."""

import gc
import io
import sys
from importlib import import_module

_DIRECT = {"hook": "okl.local.agents.hook", "gate": "okl.local.gate.command"}


def main() -> int:
    arguments = sys.argv[1:]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as stderr does, for what its encoding lacks
    if arguments and arguments[0] in _DIRECT:
        gc.disable()  # these runs are short, and collecting, at exit too, would be a sixth of them
        status = int(import_module(_DIRECT[arguments[0]]).main(arguments[1:]))
        gc.freeze()
        return status
    from okl.cli.main import run

    return run(arguments)


if __name__ == "__main__":
    sys.exit(main())
