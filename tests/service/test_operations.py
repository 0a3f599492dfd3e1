import pytest
from harness.cheap import clip
from harness.server import code_of, unique, until
from prometheus_client.parser import text_string_to_metric_families


def series(server):
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in families
        for sample in family.samples
    }


def test_ready_waits_for_the_model_and_the_terms_show_at_the_start(new_server, gate):
    server = new_server(env={"CHEAP_LOAD_GATE": str(gate)}).start(ready=False)
    assert server.get("/health/live") == {"status": "alive"}
    assert code_of(server.http.get("/health/ready")) == (503, "not_ready")
    card = {"id": "first", "terms": "Tests only.", "name": "first", "vector": "unaudited"}
    assert server.get("/v1/model") == card
    early = server.enqueue(clip())
    assert series(server)["thinslice_queue_depth", "prediction"] == 1
    gate.touch()
    assert server.connect().ended(early)["status"] == "succeeded"
    assert server.get("/v1/model") == card
    assert "Tests only." in server.log


def test_metrics_count_routes_stages_and_states(service):
    service.get(f"/v1/predictions/{service.predict(clip())['id']}")
    service.http.get(f"/{unique()}")
    found = series(service)
    assert found["thinslice_requests_total", "GET", "/v1/predictions/{id}", "200"] >= 1
    assert found["thinslice_requests_total", "GET", "other", "404"] >= 1
    assert found["thinslice_stage_seconds_count", "decode"] >= 1
    assert found["thinslice_jobs", "prediction", "succeeded"] >= 1
    assert found["thinslice_workers",] == 1


def test_logs_are_json_and_a_request_id_follows_its_job(service):
    request_id = unique()
    response = service.post_clip(clip(), {"X-Request-ID": request_id})
    assert response.headers["x-request-id"] == request_id

    def messages():
        return {x["message"] for x in service.log_lines if x.get("request_id") == request_id}

    until(lambda: messages() == {"Request", "Job ended"})
    assert service.http.get("/v1/limits").headers["x-request-id"] != request_id


def test_routing_errors_are_problems(on_sqlite):
    assert code_of(on_sqlite.http.get("/v1/nowhere")) == (404, "not_found")
    assert code_of(on_sqlite.http.patch("/v1/model")) == (405, "method_not_allowed")
    assert code_of(on_sqlite.http.get("/v1/jobs/none")) == (404, "unknown_job")


@pytest.mark.parametrize(
    "request_line",
    [
        "GET /v1/subjects/x?domian=a",
        "GET /v1/predictions?subjct=x",
        "GET /v1/predictions?subject=a&subject=b",
        "GET /v1/subjects:export?format=csv&since=2027-01-01",
        "DELETE /v1/subjects/x?domain=a",
        "POST /v1/subjects:lookup?domain=a",
    ],
)
def test_a_parameter_that_is_not_understood_is_refused(on_sqlite, request_line):
    response = on_sqlite.http.request(*request_line.split(), json={"ids": []})
    assert code_of(response) == (422, "invalid_request")


def test_a_field_that_is_not_understood_is_refused(on_sqlite):
    response = on_sqlite.http.put("/v1/domains/a/active-version", json={"version": 1, "x": 1})
    assert code_of(response) == (422, "invalid_request")


@pytest.mark.parametrize("body", [rb'{"\ud800": 1}', rb'{"ids": ["\ud800"]}', b"\xff"])
def test_json_that_is_not_even_text_is_a_4xx(on_sqlite, body):
    headers = {"Content-Type": "application/json"}
    response = on_sqlite.http.post("/v1/subjects:lookup", content=body, headers=headers)
    assert code_of(response)[0] in (400, 422)
