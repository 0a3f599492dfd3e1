"""The head that a read asks for. Where there is none, no other stands in for it."""

from pydantic import BaseModel, Field

from thinslice_app.domains import versions
from thinslice_app.infra.names import DomainName, Text, VersionNumber
from thinslice_app.infra.problems import Problem, invalid
from thinslice_app.models import fleet
from thinslice_app.store import domains, models
from thinslice_app.store.database import Connection
from thinslice_app.store.versions import HeadId

DOMAIN = "Leave out for the base model."
VERSION = "The domain's. By default its active one."
MODEL = "A base model's id. By default the active one."


class HeadChoice(BaseModel):
    domain: DomainName | None = Field(default=None, description=DOMAIN)
    version: VersionNumber | None = Field(default=None, description=VERSION)
    model: Text | None = Field(default=None, description=MODEL)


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
    in_use = versions.in_use(conn, domain, model_id)
    if choice.version and choice.version != in_use:
        if versions.require_version(conn, domain, choice.version).model_id != model_id:
            raise versions.outdated(domain, choice.version)
    elif in_use is None:
        detail = (
            f"The domain {domain.name!r} has no active version on the model {model_id!r}. "
            f"GET /v1/domains/{domain.name} says whether one is being fitted."
        )
        raise Problem(409, "domain_not_ready", detail)
    return HeadId(model_id, domain.id, choice.version or in_use)


def is_active(conn: Connection, head: HeadId) -> bool:
    """Whether a read that names no model or version gets this head."""
    domain = domains.by_id(conn, head.domain_id) if head.domain_id else None
    active_version = domain.active_version if domain else None
    return (head.model_id, head.version) == (fleet.current_model(conn), active_version)
