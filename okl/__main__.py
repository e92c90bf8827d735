"""The `okl` command. Hooks and the gate skip the command-line framework, whose import outlasts their work."""

import sys
from importlib import import_module

_DIRECT = {"hook": "okl.agents.hook", "gate": "okl.gate.command"}


def main() -> int:
    arguments = sys.argv[1:]
    if arguments and arguments[0] in _DIRECT:
        return int(import_module(_DIRECT[arguments[0]]).main(arguments[1:]))
    from okl.cli.main import run

    return run(arguments)


if __name__ == "__main__":
    sys.exit(main())
