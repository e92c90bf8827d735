"""The process that a hook leaves behind to bring the snapshots up to date. Arguments: folder, repository."""

import sys

from okl.local.agents.briefings import refresh_snapshots
from okl.local.client.config import Config

if __name__ == "__main__":
    refresh_snapshots(Config(*sys.argv[1:]))
