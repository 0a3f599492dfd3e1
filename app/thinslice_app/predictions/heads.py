"""The head that a read asks for. Where there is none, no other stands in for it."""

from pydantic import BaseModel, Field

from thinslice_app.domains import versions
from thinslice_app.infra.names import DomainName, Text
from thinslice_app.infra.problems import Problem, invalid
from thinslice_app.models import fleet
from thinslice_app.store import models
from thinslice_app.store.database import Connection
from thinslice_app.store.versions import HeadId


class HeadChoice(BaseModel):
    domain: DomainName | None = Field(default=None, description="Leave out for the base model.")
    version: int | None = Field(
        default=None, ge=1, le=1_000_000, description="The domain's. By default its active one."
    )
    model: Text | None = Field(
        default=None, description="A base model's id. By default the active one."
    )


class ProfileModel(BaseModel):
    """The base model and the domain's version that the scores are given on."""

    id: str
    domain: str | None
    version: int | None


def chosen_head(conn: Connection, choice: HeadChoice) -> HeadId:
    if choice.model and choice.model not in models.ids(conn):
        raise Problem(404, "unknown_model", "No model has this id. GET /v1/models lists them.")
    model_id = choice.model or fleet.current_model(conn) or ""  # with no model there are no clips
    if not choice.domain:
        if choice.version:
            raise invalid("version", "name the `domain` whose version this is")
        return HeadId(model_id)
    domain = versions.require(conn, choice.domain)
    if choice.version:
        if versions.require_version(conn, domain, choice.version).model_id != model_id:
            raise versions.outdated(domain, choice.version)
        return HeadId(model_id, domain.id, choice.version)
    if not domain.active_version or domain.model_id != model_id:
        detail = (
            f"The domain {domain.name!r} has no active version on the model {model_id!r}. "
            f"GET /v1/domains/{domain.name} says whether one is being fitted."
        )
        raise Problem(409, "domain_not_ready", detail)
    return HeadId(model_id, domain.id, domain.active_version)
