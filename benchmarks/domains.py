"""How long a large domain takes to list, to read and to edit, on the real service and model.

python -m benchmarks.domains [--clips 1000] [--versions 20]

The domain is imported with made-up features of the model's own shape, so no video is encoded.
"""

import argparse
import hashlib
import io
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from benchmarks.tables import cpu, publish, table
from harness.server import Server

from thinslice.adaptation import Clip, Features, Sources, adapt
from thinslice.adaptation.archive import ArchivedClip, Index, pack
from thinslice.core.bundle import Bundle
from thinslice.core.head import EMBEDDING, MIDDLE, SCORES
from thinslice.core.ratings import Rating
from thinslice.core.traits import TRAITS

RATERS = ("ann", "ben", "cat")


def make_archive(count: int) -> bytes:
    """Clips drawn like the training clips, each rated on every trait by three generous raters."""
    bundle, draw = Bundle.open(), np.random.default_rng(0)
    population = Sources.load(bundle).population
    inputs = draw.multivariate_normal(population.mean, population.covariance, count)
    clips = [
        Clip(
            f"{n}.mp4", Features(bundle.id, x[SCORES] + MIDDLE, bundle.half_widths, 1, x[EMBEDDING])
        )
        for n, x in enumerate(inputs)
    ]
    ratings = [
        Rating(
            clip.name,
            trait,
            float(np.clip(round(4 * draw.normal(score + 0.1, 0.15)) / 4, 0, 1)),
            rater,
        )
        for clip in clips
        for trait, score in zip(TRAITS, clip.features.scores, strict=True)
        for rater in RATERS
    ]
    fitted = adapt(bundle, clips, ratings=ratings)
    archived = [
        ArchivedClip(
            filename=clip.name,
            subject=None,
            held_out=False,
            sha256=hashlib.sha256(clip.name.encode()).hexdigest(),
            features=clip.features.to_json(),
        )
        for clip in clips
    ]
    index = Index(
        name="large",
        model_id=bundle.id,
        clips=archived,
        ratings=ratings,
        scale="1-5",
        head=fitted.head.to_json(),
        report=fitted.report.to_json(),
    )
    return b"".join(pack(index, (io.BytesIO(clip.name.encode()) for clip in clips)))


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=1000)
    parser.add_argument("--versions", type=int, default=20)
    parser.add_argument("--page", type=Path, help="write the table into this page")
    options = parser.parse_args()
    archive = make_archive(options.clips)
    with tempfile.TemporaryDirectory() as name, Server(Path(name), real=True) as server:
        http = server.start().http
        http.post("/v1/domains:import", files={"archive": archive}).raise_for_status()

        def edit(number: int) -> None:
            rating = {"clip": f"{number}.mp4", "trait": "openness", "value": 3.1}
            reply = server.post_domain("large", ratings=json.dumps([rating]), add=True)
            assert server.ended(reply.headers["location"].rpartition("/")[2])["version"] == number

        edits = [timed(lambda n=n: edit(n)) for n in range(2, options.versions + 4)]
        rows = [("One-cell edit, until its version is active", f"{median(edits[-3:]):.2f} s")]
        for path in ("/v1/domains", "/v1/domains/large", "/v1/domains/large/versions/1"):
            took = median(
                timed(lambda path=path: http.get(path).raise_for_status()) for _ in range(9)
            )
            rows.append((f"`GET {path}`", f"{took * 1000:.0f} ms"))
    about = f"{options.clips:,} clips and {options.versions} versions on SQLite; {cpu()}."
    publish({"domains": f"{table(('Request', 'Median'), rows)}\n\n{about}"}, options.page)


if __name__ == "__main__":
    main()
