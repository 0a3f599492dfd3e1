"""Prometheus series. No label holds a name, a subject or anything else from a request."""

from prometheus_client import Counter, Gauge, Histogram

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 180)

REQUESTS = Counter("thinslice_requests", "HTTP requests", ["method", "route", "status"])
REQUEST_SECONDS = Histogram(
    "thinslice_request_seconds", "Time to answer a request", ["method", "route"], buckets=SECONDS
)
STAGE_SECONDS = Histogram(
    "thinslice_stage_seconds", "Time in each stage of scoring a clip", ["stage"], buckets=SECONDS
)
CLIPS_READ = Counter("thinslice_clips_read", "Clips that this worker has encoded", ["kind"])
SCORES = Histogram(
    "thinslice_score",
    "The base model's scores for this worker's predictions",
    ["trait"],
    buckets=[step / 20 for step in range(1, 21)],
)
WARNINGS = Counter("thinslice_warnings", "Warnings on this worker's predictions", ["code"])
LANGUAGES = Counter("thinslice_languages", "Languages of this worker's predictions", ["language"])
QUEUE_DEPTH = Gauge("thinslice_queue_depth", "Jobs that wait for a worker", ["kind"])
JOBS = Gauge("thinslice_jobs", "Stored jobs in each state", ["kind", "state"])
WORKERS = Gauge("thinslice_workers", "Workers with a recent heartbeat")
DELIVERIES = Counter("thinslice_webhook_attempts", "Webhook attempts", ["outcome"])
