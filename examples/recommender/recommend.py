"""Score each subject's clips, wait for the webhooks, and re-rank a catalogue for each subject."""

import argparse
import os
import sys
import time
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import httpx
from inbox import inbox
from ranking import read_items, rerank, trait_vector
from thinslice_client import Client
from thinslice_client.api.predictions import create_prediction
from thinslice_client.api.subjects import look_up_subjects
from thinslice_client.models import (
    CreatePredictionPredictionForm,
    Lookup,
    LookupResult,
    Prediction,
    PredictionEvent,
    ProblemDetails,
)
from thinslice_client.types import File

PATIENCE_SECONDS = 300
LOOKUP_SIZE = 1000


def upload(client: Client, subject: str, clip: Path) -> str | None:
    """The id of the clip's queued prediction, or None for a clip that was refused."""
    while True:
        with clip.open("rb") as video:
            form = CreatePredictionPredictionForm(video=File(video, clip.name), subject=subject)
            reply = create_prediction.sync_detailed(
                client=client, body=form, prefer="respond-async"
            )
        match reply.parsed:
            case Prediction(id=prediction_id):
                return prediction_id
            case ProblemDetails(status=429):  # the queue is full
                time.sleep(int(reply.headers["retry-after"]))
            case ProblemDetails(status=413 | 422, detail=detail):
                print(f"Skipped {clip}: {detail}", file=sys.stderr)
                return None
            case _:
                sys.exit(f"The service answered {reply.status_code}: {reply.content.decode()}")


def wait_for(pending: dict[str, Path], events: SimpleQueue[dict[str, Any]]) -> None:
    """Until each prediction has ended. Repeats, and events about other work, are ignored."""
    while pending:
        try:
            event = events.get(timeout=PATIENCE_SECONDS)
        except Empty:
            sys.exit("No webhook came. Check the service's THINSLICE_WEBHOOK_URLS and secret.")
        if clip := pending.pop(event["data"]["id"], None):
            prediction = PredictionEvent.from_dict(event).data
            if isinstance(prediction.error, ProblemDetails):
                print(f"Skipped {clip}: {prediction.error.detail}", file=sys.stderr)


def look_up(client: Client, subjects: list[str]) -> dict[str, dict[str, float]]:
    """The trait vector of each subject who has a profile."""
    vectors = {}
    for start in range(0, len(subjects), LOOKUP_SIZE):
        body = Lookup(ids=subjects[start : start + LOOKUP_SIZE])
        found = look_up_subjects.sync(client=client, body=body)
        if not isinstance(found, LookupResult):
            sys.exit(f"The look-up failed: {found}")
        vectors |= {each.id: trait_vector(each.traits.to_dict()) for each in found.items}
    return vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="holds a folder of clips for each subject")
    parser.add_argument("--url", default="http://127.0.0.1:8000", help="the service")
    parser.add_argument("--port", type=int, default=8001, help="where webhooks are received")
    options = parser.parse_args()
    if not (secret := os.environ.get("THINSLICE_WEBHOOK_SECRET")):
        parser.error("set THINSLICE_WEBHOOK_SECRET to the secret that the service was given")
    clips = sorted(path for path in options.clips.glob("[!.]*/[!.]*") if path.is_file())
    if not clips:
        parser.error(f"there is no file such as {options.clips / 'anna' / 'hello.mp4'}")
    key = os.environ.get("THINSLICE_API_KEYS", "").split(",")[0].strip()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    subjects = sorted({clip.parent.name for clip in clips})

    client = Client(options.url, headers=headers, timeout=httpx.Timeout(60))
    try:
        with client, inbox(options.port, secret) as events:
            queued = {upload(client, clip.parent.name, clip): clip for clip in clips}
            wait_for({each: clip for each, clip in queued.items() if each}, events)
            vectors = look_up(client, subjects)
    except httpx.TransportError as error:
        sys.exit(f"Can't reach {options.url} ({error}). Is `thinslice serve` running?")
    except OSError as error:  # a clip can't be read, or the port is taken
        sys.exit(str(error))

    items = read_items(Path(__file__).with_name("items.json"))
    for subject in subjects:
        print(subject if subject in vectors else f"{subject} (no profile)")
        for place, item in enumerate(rerank(items, vectors.get(subject, {}))[:3], 1):
            print(f"  {place}. {item.title}")


if __name__ == "__main__":
    main()
