import os
from tempfile import TemporaryDirectory

from okl.cli.launch import sibling
from okl.cli.output import say


def command(*, serve: bool = False, port: int = 8701) -> None:
    """Play a made-up story through the real pipeline, in a throwaway store and with no GitHub.

    Parameters
    ----------
    serve
        Add some weeks of history, and keep the store running so that you can look round its dashboard.
    port
        The port for --serve.
    """
    from okl.cli.demo.background import play_background
    from okl.cli.demo.stage import Stage
    from okl.cli.demo.story import tell_story
    from okl.serve.briefing.log import write_log
    from okl.wiring.startup import start_service

    with TemporaryDirectory(prefix="okl-demo-") as home:
        # The user's own settings would lead to their real database and their language model.
        for name in [name for name in os.environ if name.startswith("OKL_")]:
            del os.environ[name]
        os.environ["OKL_HOME"] = home
        say("A made-up team reviews acme/shop.", "dim")
        stage = Stage(service := start_service())
        if serve:
            play_background(stage)
        tell_story(stage)
        write_log(service)  # before its store is deleted
        service.close()
        if serve:
            say()
            sibling("app.server").serve("127.0.0.1", port)
        else:
            say(
                "\nNothing was kept. `okl demo --serve` shows the dashboard, and `okl serve` starts your own.",
                "dim",
            )
