"""Checks traffic against GitHub's OpenAPI description: `generated/api.github.com.json` of @octokit/openapi.

Requests must be valid in full. Replies may leave fields out, but may not invent any or get a type wrong.
"""

import functools
import os
import re
from pathlib import Path

import msgspec
from jsonschema import Draft4Validator

VARIABLE = "GITHUB_OPENAPI"
# GitHub sends null here for an outdated comment, which its description does not allow.
NULLABLE_IN_PRACTICE = {"line"}
SPANS_SLASHES = {"path", "basehead"}


@functools.cache
def _description():
    return msgspec.json.decode(Path(os.environ[VARIABLE]).read_bytes())


@functools.cache
def _templates():
    """Literal paths come before those with variables."""

    def pattern(template):
        template = template.replace("matching-refs/{ref}", "matching-refs/{path}")
        return re.sub(r"\{(\w[\w-]*)\}", lambda name: ".+" if name[1] in SPANS_SLASHES else "[^/]+", template)

    ours = [
        path for path in _description()["paths"] if path.startswith(("/repos/", "/app", "/user", "/install"))
    ]
    return [(re.compile(pattern(path)), path) for path in sorted(ours, key=lambda path: path.count("{"))]


def _resolve(node):
    while "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        node = _description()["components"][kind][name]
    return node


def _strict(node, is_reply):
    """An OpenAPI schema as a JSON Schema that allows no unknown fields."""
    schema = dict(_resolve(node))
    if parts := schema.pop("allOf", None):
        schema["properties"] = {
            name: each for part in parts for name, each in _resolve(part)["properties"].items()
        }
    choices = schema.pop("oneOf", []) + schema.pop("anyOf", [])
    if schema.get("properties"):
        fields = schema["properties"].items()
        schema["properties"] = {
            name: _strict(
                _resolve(each) | {"nullable": True} if name in NULLABLE_IN_PRACTICE else each, is_reply
            )
            for name, each in fields
        }
        schema["additionalProperties"] = bool(schema.get("additionalProperties"))
    elif choices:
        schema["anyOf"] = [_strict(choice, is_reply) for choice in choices]
    if "items" in schema:
        schema["items"] = _strict(schema["items"], is_reply)
    if is_reply:
        schema.pop("required", None)
    return {"anyOf": [schema, {"type": "null"}]} if schema.pop("nullable", False) else schema


@functools.cache
def _validator(template, method, status=None):
    operation = _description()["paths"][template][method]
    message = _resolve(operation["responses"][str(status)] if status else operation["requestBody"])
    return Draft4Validator(_strict(message["content"]["application/json"]["schema"], is_reply=bool(status)))


def _query_problems(operation, query):
    known = {
        each["name"]: each for each in map(_resolve, operation.get("parameters", [])) if each["in"] == "query"
    }
    for name, value in query.items():
        if name not in known or value not in _resolve(known[name]["schema"]).get("enum", [value]):
            yield f"unknown parameter {name}={value}"


def _problems(exchange):
    method, paths = exchange.method.lower(), _description()["paths"]
    template = next(
        (each for regex, each in _templates() if regex.fullmatch(exchange.path) and method in paths[each]),
        None,
    )
    if not template:
        yield "no such operation"
        return
    yield from _query_problems(paths[template][method], exchange.query)
    checks = [(_validator(template, method), exchange.body)] if exchange.body else []
    if exchange.status < 300 and exchange.reply:
        checks.append((_validator(template, method, exchange.status), msgspec.json.decode(exchange.reply)))
    for validator, value in checks:
        for error in validator.iter_errors(value[:3] if isinstance(value, list) else value):
            yield from (f"{cause.json_path}: {cause.message[:200]}" for cause in error.context or [error])


def violations(exchanges):
    calls = [each for each in exchanges if each.is_api]
    return sorted({f"{call.method} {call.path}: {problem}" for call in calls for problem in _problems(call)})
