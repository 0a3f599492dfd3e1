"""What the OpenAPI document says beyond the routes' own signatures."""

from http import HTTPStatus
from typing import Any

from thinslice_app.api.domain_examples import DOMAIN_EXAMPLES
from thinslice_app.api.errors import PROBLEM_JSON, SCHEMAS
from thinslice_app.api.examples import EXAMPLES, REQUESTS
from thinslice_app.infra.codes import ERRORS
from thinslice_app.infra.problems import Problem

HEADERS = {
    "X-Request-Id": "The request's own, or a new one. The service's logs carry it.",
    "Location": "Where to read the outcome.",
    "ETag": "The domain's `etag`, for `If-Match`.",
    "Retry-After": "How many seconds to wait before trying again.",
    "WWW-Authenticate": "`Bearer`.",
}
BY_STATUS = {
    HTTPStatus.CREATED: ["Location"],
    HTTPStatus.ACCEPTED: ["Location"],
    HTTPStatus.UNAUTHORIZED: ["WWW-Authenticate"],
    HTTPStatus.TOO_MANY_REQUESTS: ["Retry-After"],
    HTTPStatus.SERVICE_UNAVAILABLE: ["Retry-After"],
}
ACCEPTED = {"Deletion": ["Location", "Retry-After"], "BatchResult": ["Retry-After"], "Model": []}
TAGGED = ("Domain", "EditedDomain")


def complete(document: dict[str, Any]) -> None:
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"key": []}, {}]
    schemas = components["schemas"]
    for name in ("HTTPValidationError", "ValidationError"):  # problems take their place
        schemas.pop(name, None)
    for model, example in (EXAMPLES | DOMAIN_EXAMPLES).items():
        schemas[model.__name__]["examples"] = [
            model.model_validate(example).model_dump(mode="json")
        ]
    for operation in (each for path in document["paths"].values() for each in path.values()):
        bodies = operation.get("requestBody", {}).get("content", {})
        if "application/json" in bodies:
            bodies["application/json"]["example"] = REQUESTS[operation["operationId"]]
        for body in bodies.values():
            for name, definition in body["schema"].pop("$defs", {}).items():
                schemas.setdefault(name, definition)
        for status, reply in operation["responses"].items():
            _describe(HTTPStatus(int(status)), reply)
    for hook in document.get("webhooks", {}).values():
        hook["post"]["responses"] = {"200": {"description": "Received. Any 2xx will do."}}
        hook["post"]["security"] = []
    components["headers"] = {
        name: {"description": meaning, "schema": {"type": "string"}}
        for name, meaning in HEADERS.items()
    }
    components["examples"] = {f"problem{status}": {"value": _problem(status)} for status in ERRORS}


def _problem(status: int) -> dict[str, Any]:
    return Problem(status, *next(iter(ERRORS[status].items()))).body.model_dump()


def _describe(status: HTTPStatus, reply: dict[str, Any]) -> None:
    content, names = reply.get("content", {}), BY_STATUS.get(status, [])
    schema = content.get("application/json", {}).get("schema", {})
    body = schema.get("$ref", "").removeprefix(SCHEMAS)
    if status == HTTPStatus.ACCEPTED:
        names = ACCEPTED.get(body, names)
    if body in TAGGED:
        names = [*names, "ETag"]
    headers = {name: {"$ref": f"#/components/headers/{name}"} for name in ["X-Request-Id", *names]}
    reply["headers"] = headers | reply.get("headers", {})
    if PROBLEM_JSON in content:
        example = {"problem": {"$ref": f"#/components/examples/problem{status.value}"}}
        content[PROBLEM_JSON]["examples"] = example
