"""Every module that declares something as it is imported. A test checks that none is missing."""

from importlib import import_module

TABLES = (
    "okl.admin.exchange.tables",
    "okl.admin.sessions.tables",
    "okl.enforce.checks.tables",
    "okl.learn.checkup.tables",
    "okl.learn.ci.tables",
    "okl.learn.proposals.tables",
    "okl.learn.reader.tables",
    "okl.learn.threads.tables",
    "okl.platform.jobs.tables",
    "okl.platform.store.tables",
    "okl.records.access.tables",
    "okl.records.detectors.tables",
    "okl.records.followed.tables",
    "okl.records.inbox.tables",
    "okl.records.lessons.tables",
    "okl.records.proofs.tables",
    "okl.records.repos.tables",
    "okl.records.reviews.tables",
    "okl.remote.github.tables",
    "okl.serve.briefing.tables",
)
JOBS = (
    "okl.admin.erasure.remains",
    "okl.admin.exchange.branch",
    "okl.admin.exchange.jobs",
    "okl.admin.rulebook.jobs",
    "okl.admin.sessions.jobs",
    "okl.enforce.checks.jobs",
    "okl.enforce.detectors.jobs",
    "okl.enforce.detectors.renames",
    "okl.enforce.proofs.jobs",
    "okl.learn.checkup.jobs",
    "okl.learn.ci.fetching",
    "okl.learn.ci.jobs",
    "okl.learn.github.backfill",
    "okl.learn.github.deletions",
    "okl.learn.github.following",
    "okl.learn.github.installations",
    "okl.learn.github.people",
    "okl.learn.github.replies",
    "okl.learn.github.reverts",
    "okl.learn.github.summaries",
    "okl.learn.github.sync",
    "okl.learn.github.thumbs",
    "okl.learn.github.watching",
    "okl.learn.reader.jobs",
    "okl.learn.threads.jobs",
    "okl.platform.jobs.housekeeping",
    "okl.records.followed.adding",
    "okl.records.inbox.jobs",
    "okl.records.lessons.jobs",
    "okl.remote.github.outbox",
    "okl.serve.briefing.jobs",
)
# `/okl help` lists them in this order.
COMMENT_COMMANDS = ("okl.learn.commands.lessons", "okl.enforce.detectors.commands")


def load_features() -> None:
    for module in (*TABLES, *COMMENT_COMMANDS, *JOBS):
        import_module(module)
