"""Random kills while clients post, delete and erase, on each database.

python -m benchmarks.kills [--write]      (needs PostgreSQL installed)
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.tables import DOCS, publish, table
from harness.backends import Postgres
from harness.chaos import Chaos
from harness.cheap import make_model
from harness.server import Server


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--write", action="store_true")
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name, Postgres() as postgres:
        model = make_model(Path(name) / "model", "no-op")
        for title, url in (("SQLite", ""), ("PostgreSQL", postgres.new_database())):
            with Server(Path(name) / title, model=model, database_url=url) as server:
                chaos = Chaos(server).run(options.kills)
                print(title, wrong := chaos.audit(), flush=True)
            done = chaos.answers, chaos.fits, chaos.deleted, *wrong.values()
            rows.append([title, options.kills, *map(len, done)])
    header = "Database", "Kills", "Kept", "Fits", "Deleted", "Lost", "Doubled", "Brought back"
    publish({"kills": table(header, rows)}, DOCS / "results.md" if options.write else None)
    return int(any(count for row in rows for count in row[-3:]))


if __name__ == "__main__":
    raise SystemExit(main())
