"""Schemathesis sends requests made from our own OpenAPI description."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.support.deliveries import merged_advice
from tests.support.harness import TOKEN

# The first two connect to whatever address their body names. The third would empty the store under test.
LEFT_OUT = r"/github/(token|app)$|/erase/repo$"


def aimed_at_real_data(case):
    """Random names find nothing, and would leave the code behind the look-up untried."""
    for part in (case.query, case.body):
        if isinstance(part, dict) and "repo" in part:
            part["repo"] = "acme/shop"
        if isinstance(part, dict) and "lesson_id" in part:
            part["lesson_id"] = "L-1"
    if "{id}" in case.path:
        case.path_parameters["id"] = 1
    return case


def test_no_request_breaks_the_server_and_replies_fit_the_description(server):
    server.send(*merged_advice(1))
    headers = {"Authorization": f"Bearer {TOKEN}"}
    schema = schemathesis.openapi.from_url(f"{server.url}/schema/openapi.json", headers=headers)
    operations = [found.ok() for found in schema.exclude(path_regex=LEFT_OUT).get_all_operations()]
    assert {"/api/v1/brief", "/api/v1/gate", "/api/v1/lessons"} < {operation.path for operation in operations}
    for operation in operations:

        @settings(max_examples=20, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy() | operation.as_strategy().map(aimed_at_real_data))
        def check(case):
            reply = case.call(base_url=server.url, headers=headers, session=server.http)
            # Without a language model or GitHub, some routes rightly answer 503.
            if reply.status_code != 503:
                case.validate_response(reply, checks=[not_a_server_error, response_schema_conformance])

        check()
    server.settle()
