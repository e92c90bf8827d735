"""For developers: write the migration that the tables have come to need, or fail if they need one."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from alembic import command
from alembic.script import ScriptDirectory

from okl.platform.store.engine import connect
from okl.platform.store.migrate import alembic_config, changing_schema, upgrade
from okl.wiring.features import load_features


def main(argument: str) -> None:
    load_features()
    with (
        TemporaryDirectory() as folder,
        changing_schema(connect(f"sqlite:///{Path(folder, 'okl.db')}")) as connection,
    ):
        upgrade(connection)
        config = alembic_config(connection)
        if argument == "--check":
            command.check(config)
        else:
            number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
            command.revision(config, argument, autogenerate=True, rev_id=f"{number:04}")


if __name__ == "__main__":
    main(sys.argv[1])
