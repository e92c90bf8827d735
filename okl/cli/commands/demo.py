import os
from pathlib import Path
from tempfile import TemporaryDirectory

from okl.cli.launch import sibling
from okl.cli.output import say


def command(*, serve: bool = False, port: int = 8701) -> None:
    """See okl at work on a made-up project. It needs no GitHub or reader, and keeps nothing.

    Parameters
    ----------
    serve
        Afterwards, serve the project's dashboard until you press Ctrl-C.
    port
        The port for --serve.
    """
    from okl.cli.demo.stage import Stage
    from okl.cli.demo.story import tell_story
    from okl.wiring.startup import start_service

    with TemporaryDirectory(prefix="okl-demo-") as home:
        # The user's own settings would lead to their real database and their language model.
        for name in [name for name in os.environ if name.startswith("OKL_")]:
            del os.environ[name]
        os.environ["OKL_HOME"] = home
        say("The project acme/shop and its people are made up. What okl does here is real.", "dim")
        stage = Stage(service := start_service())
        tell_story(stage, Path(home))
        service.close()
        if serve:
            say()
            sibling("app.server").serve("127.0.0.1", port)
        else:
            say("\nNothing was kept. To see the dashboard, run `okl demo --serve`.", "dim")
            say("To start on your own project, run `okl learn` in its checkout.", "dim")
