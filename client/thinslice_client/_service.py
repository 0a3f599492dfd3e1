from thinslice_client._session import Session, segment
from thinslice_client._steps import Steps, operation
from thinslice_client.models import (
    Deletion,
    Job,
    KeyRights,
    Liveness,
    Model,
    ModelCard,
    ModelList,
    Readiness,
    ServiceLimits,
    WebhookEndpoint,
    WebhookEndpoints,
)


def job_path(id: str) -> str:
    return f"/v1/jobs/{segment(id)}"


class Service(Session):
    @operation
    def get_job(self, id: str) -> Steps[Job]:
        """A prediction's job has the prediction's id."""
        return self._get(Job, job_path(id))

    @operation
    def wait_for_job(self, id: str, *, timeout: float | None = None) -> Steps[Job]:
        """The job once it has ended. Its `status` says how."""
        job = yield from self._get(Job, job_path(id))
        return (yield from self._finish(job, job_path(id)))

    @operation
    def cancel_job(self, id: str) -> Steps[Job]:
        return self._call(Job, "POST", f"{job_path(id)}/cancel")

    @operation
    def get_deletion(self, id: str) -> Steps[Deletion]:
        """How a deletion stands whose `timeout` passed."""
        return self._get(Deletion, f"/v1/deletions/{segment(id)}")

    @operation
    def get_model(self) -> Steps[ModelCard]:
        """The card of the model that takes new jobs."""
        return self._get(ModelCard, "/v1/model")

    @operation
    def get_models(self) -> Steps[list[Model]]:
        return (yield from self._get(ModelList, "/v1/models")).items

    @operation
    def activate_model(self, id: str) -> Steps[Model]:
        """Its `state` stays `staged` until it has a worker and every domain."""
        return self._call(Model, "PUT", "/v1/models/active", json={"id": id})

    @operation
    def get_limits(self) -> Steps[ServiceLimits]:
        return self._get(ServiceLimits, "/v1/limits")

    @operation
    def get_key(self) -> Steps[KeyRights]:
        """What this client's key may do."""
        return self._get(KeyRights, "/v1/key")

    @operation
    def get_webhooks(self) -> Steps[list[WebhookEndpoint]]:
        """The endpoints that the operator has named, and whether each still gets events."""
        return (yield from self._get(WebhookEndpoints, "/v1/webhooks")).items

    @operation
    def resume_webhook(self, id: str) -> Steps[WebhookEndpoint]:
        """Send new events again to an endpoint that answered 410."""
        return self._call(WebhookEndpoint, "POST", f"/v1/webhooks/{segment(id)}/resume")

    @operation
    def get_liveness(self) -> Steps[Liveness]:
        """Asks once, with no retry."""
        return self._call(Liveness, "GET", "/health/live", retry=False)

    @operation
    def get_readiness(self) -> Steps[Readiness]:
        """Asks once, and raises `Unavailable`, with the cause, unless a clip can be scored."""
        return self._call(Readiness, "GET", "/health/ready", retry=False)

    @operation
    def get_metrics(self) -> Steps[str]:
        """In Prometheus's text format."""
        return (yield from self._send("GET", "/metrics")).text
