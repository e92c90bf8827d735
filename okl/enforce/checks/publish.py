"""Put a report on a commit, in a way that is safe to repeat after a failure at any point."""

from hashlib import sha256

import msgspec

from okl.enforce.checks.rendering import annotations, conclusion, details, headline
from okl.engine.gate.values import Report
from okl.engine.review.values import Review
from okl.remote.github.manifest import CHECK_NAME, REVIEW_NAME
from okl.remote.github.repo_client import RepoClient

_PER_REQUEST = 50
_STATES = ("success", "failure", "error")  # by the report's exit code
_LONGEST_DESCRIPTION = 140


def publish(client: RepoClient, sha: str, report: Report, attempt: str = "") -> None:
    """A new `attempt` gets a new check run even if nothing changed, as GitHub's Re-run button expects."""
    name = REVIEW_NAME if isinstance(report, Review) else CHECK_NAME
    if client.is_app:
        _check_run(client, name, sha, report, attempt)
    else:
        _status(client, name, sha, report)


def _check_run(client: RepoClient, name: str, sha: str, report: Report, attempt: str) -> None:
    """Annotations can only be appended. So each report has a run of its own, which says how far it got."""
    external_id = f"{name}:{sha256(msgspec.json.encode([report, attempt])).hexdigest()[:32]}"
    notes, output = annotations(report), {"title": headline(report), "summary": details(report)}
    listed = client.each(f"/commits/{sha}/check-runs", "check_runs", check_name=name)
    ours = [run for run in listed if (run["external_id"] or "").startswith(f"{name}:")]
    run = max(ours, key=lambda each: each["id"], default=None)
    if run is None or run["external_id"] != external_id:
        fields = {
            "name": name,
            "head_sha": sha,
            "external_id": external_id,
            "conclusion": conclusion(report),
        }
        run = client.post("/check-runs", fields | {"output": output | {"annotations": notes[:_PER_REQUEST]}})
        sent = _PER_REQUEST
    else:
        sent = run["output"]["annotations_count"]
    for start in range(sent, len(notes), _PER_REQUEST):
        more = {"annotations": notes[start : start + _PER_REQUEST]}
        client.patch(f"/check-runs/{run['id']}", {"output": output | more})


def _status(client: RepoClient, name: str, sha: str, report: Report) -> None:
    """A status has one line and no annotations, so it names the first finding."""
    description, url = headline(report), None
    if first := min(report.findings, key=lambda found: found.level != "block", default=None):
        description, url = f"{description}: {first.lesson_id} at {first.path}:{first.line}", first.url
    # GitHub refuses a description with characters past the basic plane, such as most emoji.
    description = "".join(letter for letter in description if letter <= "\uffff")[:_LONGEST_DESCRIPTION]
    # A status cannot be neutral, and a review must hold up no merge.
    state = "success" if isinstance(report, Review) else _STATES[report.exit_code]
    status = {"context": name, "state": state, "description": description}
    latest = next((each for each in client.each(f"/commits/{sha}/statuses") if each["context"] == name), None)
    if latest is None or not status.items() <= latest.items():
        client.post(f"/statuses/{sha}", status | ({"target_url": url} if url else {}))
