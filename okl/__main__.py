"""The `okl` command. Hooks and the gate skip the command-line framework, whose import outlasts their work."""

import gc
import io
import sys


def main() -> int:
    name, *arguments = sys.argv[1:] or [""]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as stderr does, for what its encoding lacks
    if name in ("hook", "gate", "brief", "list", "show", "--help", ""):
        gc.disable()  # these runs are short, and collecting, at exit too, would be a sixth of them
    if name == "hook":
        from okl.local.agents.hook import main as run
    elif name == "gate":
        from okl.local.gate.command import main as run
    else:
        from okl.cli.main import run

        arguments = sys.argv[1:]
    status = run(arguments)
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
