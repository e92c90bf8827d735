"""The fields of GitHub's CI events and listings that okl uses."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from okl.base.fields import GitHubId, Number
from okl.records.reviews.payloads import Identified, User

Sha = Annotated[str, Meta(pattern=r"^\w{1,64}$")]


class Finished(Struct, kw_only=True):
    id: GitHubId
    head_sha: Sha
    name: str | None = None
    conclusion: str | None = None
    html_url: str | None = None
    started_at: datetime | None = None
    completed_at: datetime | None = None


class WorkflowJob(Finished, kw_only=True):
    workflow_name: str | None = None


class Origin(Identified):
    owner: User | None = None


class WorkflowRun(Finished, kw_only=True):
    event: str = ""
    run_attempt: Number = 1
    head_branch: str | None = None
    head_repository: Origin | None = None
    created_at: datetime | None = None


class App(Identified):
    slug: str | None = None


class Output(Struct):
    title: str | None = None
    summary: str | None = None
    text: str | None = None
    annotations_count: int = 0


class Suite(Struct):
    head_branch: str | None = None


class CheckRun(Finished, kw_only=True):
    app: App | None = None
    output: Output | None = None
    check_suite: Suite | None = None


class Annotation(Struct):
    path: str = ""
    start_line: int | None = None
    annotation_level: str | None = None
    message: str | None = None


class Tip(Struct):
    sha: str | None = None


class Branch(Struct):
    name: str
    commit: Tip


class StatusEvent(Struct, kw_only=True):
    id: GitHubId
    sha: Sha
    state: str
    context: str = "default"
    description: str | None = None
    target_url: str | None = None
    created_at: datetime | None = None
    branches: list[Branch] = []


class JobEvent(Struct):
    workflow_job: WorkflowJob


class RunEvent(Struct):
    workflow_run: WorkflowRun


class CheckEvent(Struct):
    check_run: CheckRun
