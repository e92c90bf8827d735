"""Add the reader, followed files and landed commits, remember erasures, and mend what 0.1.0 stored wrongly."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from okl.platform.store.repairs.evidence import take_back_false_evidence
from okl.platform.store.repairs.secrets import redact_stored_secrets

revision = "0002"
down_revision = "0001"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    _add_the_reader()
    _add_checkups_and_drafting()
    _add_followed_files()
    _add_landed_commits()
    _remember_erasures()
    op.add_column("showings", sa.Column("first_at", sa.Double()))
    (metadata := sa.MetaData()).reflect(op.get_bind())
    redact_stored_secrets(metadata.tables)
    take_back_false_evidence(metadata.tables)


def _add_the_reader() -> None:
    op.create_table(
        "reader_states",
        _owner("repo_id", "repos", primary_key=True),
        sa.Column("calls", INTEGER, nullable=False),
        sa.Column("tokens", INTEGER, nullable=False),
        sa.Column("batch_size", INTEGER, nullable=False),
        sa.Column("failures", INTEGER, nullable=False),
        sa.Column("problem", sa.Text()),
        sa.Column("paused_until", sa.Double(), nullable=False),
        sa.Column("lease", sa.Text()),
        sa.Column("holder", sa.Text()),
        sa.Column("leased_until", sa.Double(), nullable=False),
        sa.Column("task", sa.Text()),
        sa.Column("subject", JSON),
    )
    op.add_column("lessons", sa.Column("tidied_seen", INTEGER, server_default="0", nullable=False))
    op.add_column("lessons", sa.Column("compared", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("sources", sa.Column("worded_by", sa.Text(), server_default="", nullable=False))
    op.add_column("sources", sa.Column("reading", JSON))
    op.add_column("sources", sa.Column("unread", sa.Boolean(), server_default=sa.true(), nullable=False))
    op.add_column("sources", sa.Column("read_failures", INTEGER, server_default="0", nullable=False))
    op.create_index("ix_sources_unread_repo_id_created_at", "sources", ["unread", "repo_id", "created_at"])
    _note_whose_words()
    with op.batch_alter_table("sources") as sources:
        sources.drop_column("advice")
    # The threads that waited for a model are now among the unread ones.
    op.execute("DELETE FROM jobs WHERE name IN ('llm.read', 'llm.match')")
    # A stranger's thread with no reply has nothing for a reader.
    op.execute(
        "UPDATE sources SET unread = FALSE WHERE NOT vouched AND NOT EXISTS (SELECT 1 FROM comments c"
        " WHERE c.repo_id = sources.repo_id AND c.kind = sources.kind AND c.thread_id = sources.comment_id"
        " AND c.github_id <> c.thread_id)"
    )


def _note_whose_words() -> None:
    """What a model advised, or `/okl remember` dictated, is already in its source's wording."""
    sources, comments = (
        sa.Table(name, sa.MetaData(), autoload_with=op.get_bind()) for name in ("sources", "comments")
    )
    advice = sources.c.advice
    is_advised = (advice["digest"].as_string() == sources.c.digest) & advice[
        ("draft", "title")
    ].as_string().is_not(None)
    op.execute(sources.update().where(is_advised).values(worded_by="read"))
    for comment in (
        op.get_bind()
        .execute(sa.select(comments).where(comments.c.commands.cast(sa.Text).contains("remember")))
        .all()
    ):
        if any(command["name"] == "remember" and command["text"] for command in comment.commands or ()):
            its = sources.update().filter_by(
                repo_id=comment.repo_id, kind=comment.kind, comment_id=comment.thread_id
            )
            op.execute(
                its.filter_by(author=comment.author, vouched=True, confidence=1).values(worded_by="person")
            )


def _add_checkups_and_drafting() -> None:
    op.create_table(
        "checkups",
        _owner("lesson_id", "lessons", primary_key=True),
        _owner("repo_id", "repos", index=True),
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("as_of", sa.Double(), nullable=False),
        sa.Column("judged", sa.Boolean(), nullable=False),
        sa.Column("evidence", JSON),
    )
    for name in ("checked", "checked_file", "checked_text", "stale_remedy"):
        op.add_column("lessons", sa.Column(name, sa.Text(), server_default="", nullable=False))
    op.add_column("lessons", sa.Column("checked_line", INTEGER, server_default="0", nullable=False))
    op.add_column("lessons", sa.Column("moves", JSON))
    op.create_table(
        "draftings",
        _owner("lesson_id", "lessons", primary_key=True),
        sa.Column("seen", INTEGER, nullable=False),
        sa.Column("rounds", INTEGER, nullable=False),
        sa.Column("refused", JSON),
    )


def _add_followed_files() -> None:
    op.create_table(
        "followed_files",
        _owner("repo_id", "repos", primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("memory", JSON, nullable=False),
    )
    op.create_table(
        "followed_entries",
        _owner("repo_id", "repos", primary_key=True),
        sa.Column("file", sa.Text(), primary_key=True),
        sa.Column("key", sa.Text(), primary_key=True),
        _owner("lesson_id", "lessons", index=True),
        sa.Column("said", JSON, nullable=False),
        sa.Column("confirms", sa.Boolean(), nullable=False),
        sa.Column("gone", sa.Boolean(), nullable=False),
    )


def _add_landed_commits() -> None:
    op.create_table(
        "landed_commits",
        _owner("repo_id", "repos", primary_key=True),
        sa.Column("sha", sa.Text(), primary_key=True),
        sa.Column("pr", INTEGER, primary_key=True),
        sa.Column("at", sa.Double(), nullable=False),
    )
    op.create_index("ix_landed_commits_repo_id_pr", "landed_commits", ["repo_id", "pr"])
    op.create_index("ix_pulls_repo_id_state_base_ref", "pulls", ["repo_id", "state", "base_ref"])


def _remember_erasures() -> None:
    op.create_table(
        "erased_people",
        sa.Column("login_digest", sa.Text(), primary_key=True),
        sa.Column("at", sa.Double(), nullable=False),
    )
    op.create_table(
        "erased_repos",
        sa.Column("name_digest", sa.Text(), primary_key=True),
        sa.Column("github_id", INTEGER, index=True),
        sa.Column("settings", JSON, nullable=False),
    )
    op.execute(
        "INSERT INTO erased_people (login_digest, at)"
        " SELECT login_digest, max(at) FROM github_erased GROUP BY login_digest"
    )
    op.drop_table("github_erased")


def _owner(name: str, table: str, **options: Any) -> sa.Column[int]:
    """A reference whose row goes when its owner does. Keys and indexes are named by the tables' convention."""
    return sa.Column(
        name, INTEGER, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, **options
    )
