"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "deliveries",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("guid", sa.Text(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("github_repo_id", INTEGER, nullable=True),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("received_at", sa.Double(), nullable=False),
        sa.Column("handled_at", sa.Double(), nullable=True),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_deliveries"),
        sa.UniqueConstraint("digest", name="uq_deliveries_digest"),
    )
    op.create_index("ix_deliveries_github_repo_id", "deliveries", ["github_repo_id"])
    op.create_index("ix_deliveries_handled_at", "deliveries", ["handled_at"])

    op.create_table(
        "github_connection",
        sa.Column("web_url", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("app_id", INTEGER, nullable=True),
        sa.Column("app_url", sa.Text(), nullable=True),
        sa.Column("client_id", sa.Text(), nullable=True),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("client_secret", sa.Text(), nullable=True),
        sa.Column("webhook_secret", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("web_url", name="pk_github_connection"),
    )
    op.create_table(
        "github_installations",
        sa.Column("id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("suspended", sa.Boolean(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("requests_left", INTEGER, nullable=True),
        sa.Column("request_limit", INTEGER, nullable=True),
        sa.Column("limit_resets_at", sa.Double(), nullable=True),
        sa.Column("next_write_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_github_installations"),
    )
    op.create_table(
        "heartbeats",
        sa.Column("worker", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("worker", name="pk_heartbeats"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("priority", INTEGER, nullable=False),
        sa.Column("timer", sa.Boolean(), nullable=False),
        sa.Column("queued_at", sa.Double(), nullable=False),
        sa.Column("run_at", sa.Double(), nullable=True),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("again_at", sa.Double(), nullable=True),
        sa.Column("attempts", INTEGER, nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sa.UniqueConstraint("name", "key", name="uq_jobs_name_key"),
    )
    op.create_index("ix_jobs_lane_priority_run_at", "jobs", ["lane", "priority", "run_at"])
    op.create_index("ix_jobs_name_priority_run_at", "jobs", ["name", "priority", "run_at"])

    op.create_table(
        "llm_spending",
        sa.Column("day", INTEGER, nullable=False),
        sa.Column("tokens", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("day", name="pk_llm_spending"),
    )
    op.create_table(
        "organisations",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_organisations"),
    )
    op.create_table(
        "repos",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("github_id", INTEGER, nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("described_at", sa.Double(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("default_branch", sa.Text(), nullable=False),
        sa.Column("connected", sa.Boolean(), nullable=False),
        sa.Column("settings", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("review_comments", INTEGER, nullable=False),
        sa.Column("version", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_repos"),
        sa.UniqueConstraint("github_id", name="uq_repos_github_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_repos_owner", "repos", ["owner"])

    op.create_table(
        "schedules",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("next_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_schedules"),
    )
    op.create_table(
        "sessions",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("token_digest", sa.Text(), nullable=True),
        sa.Column("login", sa.Text(), nullable=True),
        sa.Column("readable", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("writable", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("digest", name="pk_sessions"),
    )
    op.create_index("ix_sessions_expires_at", "sessions", ["expires_at"])

    op.create_table(
        "sign_in_links",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("token_digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_sign_in_links"),
    )
    op.create_table(
        "site_values",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_site_values"),
    )
    op.create_table(
        "tokens",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("repo_ids", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_tokens"),
        sa.UniqueConstraint("digest", name="uq_tokens_digest"),
        sa.UniqueConstraint("name", name="uq_tokens_name"),
    )
    op.create_table(
        "briefings",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("scores", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_briefings_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_briefings"),
    )
    op.create_index("ix_briefings_at", "briefings", ["at"])
    op.create_index("ix_briefings_repo_id_at", "briefings", ["repo_id", "at"])

    op.create_table(
        "checked_repos",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("reruns", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name="fk_checked_repos_repo_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("repo_id", name="pk_checked_repos"),
    )
    op.create_table(
        "ci_commits",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("sha", sa.Text(), nullable=False),
        sa.Column("pr", INTEGER, nullable=True),
        sa.Column("base_sha", sa.Text(), nullable=False),
        sa.Column("branch", sa.Text(), nullable=True),
        sa.Column("pushed_at", sa.Double(), nullable=False),
        sa.Column("noted_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_ci_commits_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("repo_id", "sha", name="pk_ci_commits"),
    )
    op.create_index("ix_ci_commits_noted_at", "ci_commits", ["noted_at"])
    op.create_index(
        "ix_ci_commits_repo_id_branch_pushed_at", "ci_commits", ["repo_id", "branch", "pushed_at"]
    )
    op.create_index("ix_ci_commits_repo_id_pr", "ci_commits", ["repo_id", "pr"])

    op.create_table(
        "comments",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("github_id", INTEGER, nullable=False),
        sa.Column("thread_id", INTEGER, nullable=False),
        sa.Column("pr", INTEGER, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("author_id", INTEGER, nullable=False),
        sa.Column("author_is_bot", sa.Boolean(), nullable=False),
        sa.Column("association", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("commands", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("commands_done", sa.Boolean(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("diff_hunk", sa.Text(), nullable=False),
        sa.Column("line", INTEGER, nullable=True),
        sa.Column("anchored_lines", INTEGER, nullable=False),
        sa.Column("commit_sha", sa.Text(), nullable=False),
        sa.Column("ours", sa.Boolean(), nullable=False),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("revised_at", sa.Double(), nullable=False),
        sa.Column("revision", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_comments_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_comments"),
        sa.UniqueConstraint("repo_id", "kind", "github_id", name="uq_comments_repo_id_kind_github_id"),
    )
    op.create_index("ix_comments_repo_id_author", "comments", ["repo_id", "author"])
    op.create_index("ix_comments_repo_id_kind_thread_id", "comments", ["repo_id", "kind", "thread_id"])
    op.create_index("ix_comments_repo_id_pr", "comments", ["repo_id", "pr"])

    op.create_table(
        "github_backfills",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("finished_at", sa.Double(), nullable=True),
        sa.Column("stage", INTEGER, nullable=False),
        sa.Column("position", sa.Double(), nullable=False),
        sa.Column("page", INTEGER, nullable=False),
        sa.Column("last_comment_id", INTEGER, nullable=True),
        sa.Column("pages_read", INTEGER, nullable=False),
        sa.Column("pages_expected", INTEGER, nullable=False),
        sa.Column("pulls", INTEGER, nullable=False),
        sa.Column("comments", INTEGER, nullable=False),
        sa.Column("requests", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name="fk_github_backfills_repo_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("repo_id", name="pk_github_backfills"),
    )
    op.create_table(
        "github_erased",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("login_digest", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name="fk_github_erased_repo_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("repo_id", "login_digest", name="pk_github_erased"),
    )
    op.create_table(
        "github_links",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("installation_id", INTEGER, nullable=False),
        sa.Column("linked_at", sa.Double(), nullable=False),
        sa.Column("webhooks", sa.Boolean(), nullable=False),
        sa.Column("cursors", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("synced_at", sa.Double(), nullable=True),
        sa.Column("missed_at", sa.Double(), nullable=False),
        sa.Column("config_problem", sa.Text(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["installation_id"], ["github_installations.id"], name="fk_github_links_installation_id"
        ),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name="fk_github_links_repo_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("repo_id", name="pk_github_links"),
    )
    op.create_index("ix_github_links_installation_id", "github_links", ["installation_id"])

    op.create_table(
        "github_posts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("pr", INTEGER, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("thread_id", INTEGER, nullable=True),
        sa.Column("prompted", sa.Boolean(), nullable=False),
        sa.Column("marker", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("attempted_at", sa.Double(), nullable=True),
        sa.Column("comment_id", INTEGER, nullable=True),
        sa.Column("posted_body", sa.Text(), nullable=True),
        sa.Column("dropped", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name="fk_github_posts_repo_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_github_posts"),
    )
    op.create_index("ix_github_posts_repo_id_pr_key", "github_posts", ["repo_id", "pr", "key"], unique=True)

    op.create_table(
        "github_tallies",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("comment_id", INTEGER, nullable=False),
        sa.Column("up", INTEGER, nullable=False),
        sa.Column("down", INTEGER, nullable=False),
        sa.Column("read_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name="fk_github_tallies_repo_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("repo_id", "kind", "comment_id", name="pk_github_tallies"),
    )
    op.create_table(
        "github_watches",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("pr", INTEGER, nullable=False),
        sa.Column("active_at", sa.Double(), nullable=False),
        sa.Column("etags", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("etags_expire_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name="fk_github_watches_repo_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("repo_id", "pr", name="pk_github_watches"),
    )
    op.create_table(
        "lessons",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("recorded_by", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("paths", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("example", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("edited", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("trusted", sa.Boolean(), nullable=False),
        sa.Column("released", sa.Boolean(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("seen", INTEGER, nullable=False),
        sa.Column("lead_source_id", INTEGER, nullable=True),
        sa.Column("retirement", sa.Text(), nullable=True),
        sa.Column("replaced_by", INTEGER, nullable=True),
        sa.Column("void", sa.Boolean(), nullable=False),
        sa.Column("shared_with", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("live_at", sa.Double(), nullable=True),
        sa.Column("active_at", sa.Double(), nullable=False),
        sa.Column("version", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_lessons_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_lessons"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_lessons_replaced_by", "lessons", ["replaced_by"])
    op.create_index("ix_lessons_repo_id_id", "lessons", ["repo_id", "id"])
    op.create_index("ix_lessons_repo_id_state_id", "lessons", ["repo_id", "state", "id"])
    op.create_index("ix_lessons_repo_id_state_void_seen", "lessons", ["repo_id", "state", "void", "seen"])
    op.create_index("ix_lessons_repo_id_version", "lessons", ["repo_id", "version"])
    op.create_index("ix_lessons_shared_with", "lessons", ["shared_with"])
    op.create_index("ix_lessons_state_active_at", "lessons", ["state", "active_at"])

    op.create_table(
        "llm_answers",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_llm_answers_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("repo_id", "digest", name="pk_llm_answers"),
    )
    op.create_index("ix_llm_answers_at", "llm_answers", ["at"])

    op.create_table(
        "permissions",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("login", sa.Text(), nullable=False),
        sa.Column("can_write", sa.Boolean(), nullable=False),
        sa.Column("checked_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_permissions_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("repo_id", "user_id", name="pk_permissions"),
    )
    op.create_table(
        "pulls",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("author_id", INTEGER, nullable=False),
        sa.Column("author_is_bot", sa.Boolean(), nullable=False),
        sa.Column("association", sa.Text(), nullable=False),
        sa.Column("head_ref", sa.Text(), nullable=False),
        sa.Column("head_sha", sa.Text(), nullable=False),
        sa.Column("base_ref", sa.Text(), nullable=False),
        sa.Column("base_sha", sa.Text(), nullable=False),
        sa.Column("from_fork", sa.Boolean(), nullable=False),
        sa.Column("merge_sha", sa.Text(), nullable=True),
        sa.Column("merged_at", sa.Double(), nullable=True),
        sa.Column("reverts", INTEGER, nullable=True),
        sa.Column("reverted", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Double(), nullable=False),
        sa.Column("head_revision", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_pulls_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("repo_id", "number", name="pk_pulls"),
    )
    op.create_index("ix_pulls_repo_id_head_ref", "pulls", ["repo_id", "head_ref"])
    op.create_index("ix_pulls_repo_id_head_sha", "pulls", ["repo_id", "head_sha"])

    op.create_table(
        "repo_names",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_repo_names_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("name", name="pk_repo_names"),
    )
    op.create_index("ix_repo_names_repo_id", "repo_names", ["repo_id"])

    op.create_table(
        "resolutions",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("thread_id", INTEGER, nullable=False),
        sa.Column("resolved", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_resolutions_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("repo_id", "thread_id", name="pk_resolutions"),
    )
    op.create_table(
        "trusted_reviewers",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("login", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name="fk_trusted_reviewers_repo_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("repo_id", "login", "origin", name="pk_trusted_reviewers"),
    )
    op.create_table(
        "briefing_entries",
        sa.Column("lesson_id", INTEGER, nullable=False),
        sa.Column("version", INTEGER, nullable=False),
        sa.Column("model", INTEGER, nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_briefing_entries_lesson_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("lesson_id", name="pk_briefing_entries"),
    )
    op.create_index(
        "ix_briefing_entries_lesson_id_version_model", "briefing_entries", ["lesson_id", "version", "model"]
    )

    op.create_table(
        "changes",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("lesson_id", INTEGER, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("before", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("after", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("signal_key", sa.Text(), nullable=True),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_changes_lesson_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_changes"),
    )
    op.create_index("ix_changes_lesson_id", "changes", ["lesson_id"])

    op.create_table(
        "ci_results",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("sha", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("workflow", sa.Text(), nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("passed", sa.Boolean(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("finished_at", sa.Double(), nullable=False),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("family", sa.Text(), nullable=True),
        sa.Column("explanation", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["repo_id", "sha"],
            ["ci_commits.repo_id", "ci_commits.sha"],
            name="fk_ci_results_repo_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_ci_results"),
        sa.UniqueConstraint("repo_id", "sha", "key", name="uq_ci_results_repo_id_sha_key"),
    )
    op.create_table(
        "detectors",
        sa.Column("lesson_id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("spec", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("pulls", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("backtest", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("tested_at", sa.Double(), nullable=True),
        sa.Column("ordered", sa.Text(), nullable=True),
        sa.Column("counted_from", sa.Double(), nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_detectors_lesson_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_detectors_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("lesson_id", name="pk_detectors"),
    )
    op.create_index("ix_detectors_repo_id", "detectors", ["repo_id"])

    op.create_table(
        "findings",
        sa.Column("lesson_id", INTEGER, nullable=False),
        sa.Column("pr", INTEGER, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("line", INTEGER, nullable=False),
        sa.Column("shown", sa.Boolean(), nullable=False),
        sa.Column("fate", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_findings_lesson_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_findings_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("lesson_id", "pr", "fingerprint", name="pk_findings"),
    )
    op.create_index("ix_findings_repo_id_pr", "findings", ["repo_id", "pr"])

    op.create_table(
        "imported",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("lesson_id", INTEGER, nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_imported_lesson_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_imported_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("repo_id", "identity", name="pk_imported"),
    )
    op.create_index("ix_imported_lesson_id", "imported", ["lesson_id"])

    op.create_table(
        "links",
        sa.Column("lesson_id", INTEGER, nullable=False),
        sa.Column("other_id", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("dismissed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["lesson_id"], ["lessons.id"], name="fk_links_lesson_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["other_id"], ["lessons.id"], name="fk_links_other_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("lesson_id", "other_id", "kind", name="pk_links"),
    )
    op.create_index("ix_links_other_id", "links", ["other_id"])

    op.create_table(
        "outcomes",
        sa.Column("lesson_id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("reporter", sa.Text(), nullable=False),
        sa.Column("day", INTEGER, nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_outcomes_lesson_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_outcomes_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("lesson_id", "repo_id", "reporter", "day", name="pk_outcomes"),
    )
    op.create_index("ix_outcomes_repo_id", "outcomes", ["repo_id"])

    op.create_table(
        "proof_runs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("lesson_id", INTEGER, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("passed", sa.Boolean(), nullable=False),
        sa.Column("command", sa.Text(), nullable=False),
        sa.Column("output", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_proof_runs_lesson_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_proof_runs_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_proof_runs"),
    )
    op.create_index("ix_proof_runs_lesson_id", "proof_runs", ["lesson_id"])
    op.create_index("ix_proof_runs_repo_id_lesson_id_id", "proof_runs", ["repo_id", "lesson_id", "id"])

    op.create_table(
        "proofs",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("lesson_id", INTEGER, nullable=False),
        sa.Column("paths", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("runs", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("standing", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_proofs_lesson_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_proofs_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("repo_id", "lesson_id", name="pk_proofs"),
    )
    op.create_index("ix_proofs_lesson_id", "proofs", ["lesson_id"])

    op.create_table(
        "proposed_changes",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("lesson_id", INTEGER, nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("fields", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("count", INTEGER, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("decided_by", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_proposed_changes_lesson_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name="fk_proposed_changes_repo_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_proposed_changes"),
        sa.UniqueConstraint("lesson_id", "digest", name="uq_proposed_changes_lesson_id_digest"),
    )
    op.create_index("ix_proposed_changes_repo_id_state_id", "proposed_changes", ["repo_id", "state", "id"])

    op.create_table(
        "showings",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("lesson_id", INTEGER, nullable=False),
        sa.Column("times", INTEGER, nullable=False),
        sa.Column("last_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_showings_lesson_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_showings_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("repo_id", "lesson_id", name="pk_showings"),
    )
    op.create_index("ix_showings_lesson_id", "showings", ["lesson_id"])

    op.create_table(
        "sources",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("pr", INTEGER, nullable=True),
        sa.Column("branch", sa.Text(), nullable=True),
        sa.Column("comment_id", INTEGER, nullable=True),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("revised_at", sa.Double(), nullable=False),
        sa.Column("wording", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("chosen", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("vouched", sa.Boolean(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("applied", sa.Boolean(), nullable=False),
        sa.Column("fixed_code", sa.Text(), nullable=True),
        sa.Column("fingerprint", sa.Text(), nullable=True),
        sa.Column("point", sa.LargeBinary(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("advice", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("trusted", sa.Boolean(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("lesson_id", INTEGER, nullable=True),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_sources_lesson_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_sources_repo_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_sources"),
        sa.UniqueConstraint("repo_id", "kind", "key", name="uq_sources_repo_id_kind_key"),
    )
    op.create_index("ix_sources_fingerprint", "sources", ["fingerprint"])
    op.create_index("ix_sources_lesson_id", "sources", ["lesson_id"])
    op.create_index("ix_sources_repo_id_pr", "sources", ["repo_id", "pr"])
    op.create_index("ix_sources_repo_id_verdict_id", "sources", ["repo_id", "verdict", "id"])

    op.create_table(
        "ci_failures",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("sha", sa.Text(), nullable=False),
        sa.Column("family", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("pr", INTEGER, nullable=True),
        sa.Column("jobs", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("failed_at", sa.Double(), nullable=False),
        sa.Column("noted_at", sa.Double(), nullable=False),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("explanation", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("passed_sha", sa.Text(), nullable=True),
        sa.Column("difference", sa.Text(), nullable=True),
        sa.Column("examined", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("topic", sa.Text(), nullable=True),
        sa.Column("source_id", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_ci_failures_repo_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name="fk_ci_failures_source_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_ci_failures"),
        sa.UniqueConstraint("repo_id", "sha", "family", name="uq_ci_failures_repo_id_sha_family"),
    )
    op.create_index("ix_ci_failures_noted_at", "ci_failures", ["noted_at"])
    op.create_index("ix_ci_failures_repo_id_failed_at", "ci_failures", ["repo_id", "failed_at"])
    op.create_index("ix_ci_failures_repo_id_family", "ci_failures", ["repo_id", "family"])
    op.create_index("ix_ci_failures_repo_id_topic", "ci_failures", ["repo_id", "topic"])
    op.create_index("ix_ci_failures_source_id", "ci_failures", ["source_id"])

    op.create_table(
        "github_followed",
        sa.Column("source_id", INTEGER, nullable=False),
        sa.Column("fix_checked", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name="fk_github_followed_source_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("source_id", name="pk_github_followed"),
    )
    op.create_table(
        "github_thumbs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("source_id", INTEGER, nullable=False),
        sa.Column("comment_id", INTEGER, nullable=False),
        sa.Column("reaction_id", INTEGER, nullable=False),
        sa.Column("login", sa.Text(), nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("up", sa.Boolean(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["repo_id"], ["repos.id"], name="fk_github_thumbs_repo_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name="fk_github_thumbs_source_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_github_thumbs"),
    )
    op.create_index("ix_github_thumbs_repo_id_login", "github_thumbs", ["repo_id", "login"])
    op.create_index("ix_github_thumbs_source_id_comment_id", "github_thumbs", ["source_id", "comment_id"])

    op.create_table(
        "point_keys",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("source_id", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name="fk_point_keys_source_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", "source_id", name="pk_point_keys"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_point_keys_source_id", "point_keys", ["source_id"])

    op.create_table(
        "signals",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("lesson_id", INTEGER, nullable=True),
        sa.Column("source_id", INTEGER, nullable=True),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lesson_id"], ["lessons.id"], name="fk_signals_lesson_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_signals_repo_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name="fk_signals_source_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_signals"),
        sa.UniqueConstraint("repo_id", "key", name="uq_signals_repo_id_key"),
    )
    op.create_index("ix_signals_lesson_id", "signals", ["lesson_id"])
    op.create_index("ix_signals_source_id", "signals", ["source_id"])
