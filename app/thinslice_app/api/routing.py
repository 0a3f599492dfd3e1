"""Routes that name the scopes they need, and refuse any parameter that they don't know."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fastapi import APIRouter, Depends, Request
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute

from thinslice_app.api.guard import caller_of
from thinslice_app.infra.keys import Scope
from thinslice_app.infra.problems import Problem, invalid


def forbidden(*scopes: Scope) -> Problem:
    detail = f"This request needs a key with the scope {' or '.join(f'`{s}`' for s in scopes)}."
    return Problem(403, "insufficient_scope", detail)


@dataclass(frozen=True)
class _Needs:
    scopes: tuple[Scope, ...]

    async def __call__(self, request: Request) -> None:
        if caller_of(request.scope).scopes.isdisjoint(self.scopes):
            raise forbidden(*self.scopes)


def needs(*scopes: Scope) -> list[Any]:
    """A route's `dependencies`: the key must have one of these scopes."""
    return [Depends(_Needs(scopes))]


async def _known_parameters(request: Request) -> None:
    for name in request.query_params:
        repeatable: dict[str, bool] = request.scope["route"].repeatable
        if name not in repeatable:
            known = ", ".join(repeatable) or "none"
            raise invalid(name[:100], f"no such parameter in the URL; this request takes {known}")
        if not repeatable[name] and len(request.query_params.getlist(name)) > 1:
            raise invalid(name, "give this parameter once")


class Route(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        given = list(options.get("dependencies") or ())
        needed = [each.dependency for each in given if isinstance(each.dependency, _Needs)]
        if len(needed) != 1:
            raise TypeError(f"{path} must say once which scopes it `needs`.")
        security = [*({"key": [scope.value]} for scope in needed[0].scopes), {}]
        options["openapi_extra"] = {**(options.get("openapi_extra") or {}), "security": security}
        options["dependencies"] = [*given, Depends(_known_parameters)]
        super().__init__(path, endpoint, **options)

    @cached_property
    def repeatable(self) -> dict[str, bool]:
        """Each query parameter that the route takes, and whether it may be given several times."""
        paths = get_openapi(title=self.name, version="1", routes=[self])["paths"]
        [operation] = paths[self.path_format].values()
        return {
            parameter["name"]: any(kind.get("type") == "array" for kind in kinds)
            for parameter in operation.get("parameters", ())
            if parameter["in"] == "query"
            for kinds in [parameter["schema"].get("anyOf", [parameter["schema"]])]
        }


def new_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(prefix=prefix, tags=[tag], route_class=Route)
